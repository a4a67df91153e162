// Parsing that the importers share.

#include <boost/interprocess/streams/bufferstream.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "importers/formats.hpp"

namespace polymath {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kWords = {
    {{"True", "true"}, {"False", "false"}, {"None", "null"}, {"nan", "null"}, {"NaN", "null"}}};

/// Some corpora swapped their quotes without escaping apostrophes, so a string ends only before punctuation.
bool may_follow_string(std::string_view rest) {
  const size_t next = rest.find_first_not_of(' ');
  return next == std::string_view::npos ||
         std::string_view(",:]}").find(rest[next]) != std::string_view::npos;
}

/// Moves the string at the start of `rest` to the end of `json`.
void move_string(std::string_view& rest, std::string& json) {
  const char quote = rest[0];
  json += '"';
  for (rest.remove_prefix(1); !rest.empty(); rest.remove_prefix(1)) {
    if (rest[0] == quote && may_follow_string(rest.substr(1))) {
      rest.remove_prefix(1);
      json += '"';
      return;
    }
    if (rest[0] == '\\' && rest.size() > 1) {
      rest.remove_prefix(1);
      if (rest[0] != '\'') json += '\\';
      json += rest[0] == 'x' ? "u00" : rest.substr(0, 1);
    } else {
      json += rest[0] == '"' ? "\\\"" : rest.substr(0, 1);
    }
  }
}

}  // namespace

void for_each_record(std::string_view text, const Member& member, JsonKind kind, const RecordVisitor& visit) {
  const std::string file = member.path.string();
  const bool is_list = kind == JsonKind::kArray;
  if (!trim(without_byte_order_mark(text)).starts_with(is_list ? '[' : '{')) {
    const JsonDocument document(text, file);
    document.root().refuse(is_list ? "must be a list of dialogues" : "must be an object of dialogues by id");
  }
  boost::interprocess::ibufferstream stream(text.data(), text.size());
  size_t index = 0;
  stream_json_items(stream, file, [&](JsonValue item, int64_t /*line*/) {
    const std::string place = is_list ? fmt::format("{}: [{}]", file, index++) : file + ": " + item.key;
    const JsonDocument document(std::move(item), place);
    visit(document.root(), place);
  });
}

Role role_of(const Json& json, std::string_view user, std::string_view assistant) {
  if (json.string() == user) return Role::kUser;
  if (json.string() == assistant) return Role::kAssistant;
  json.refuse(fmt::format("must be '{}' or '{}', not {}", user, assistant, quote(json.string())));
}

std::string python_to_json(std::string_view literal) {
  std::string json;
  while (!literal.empty()) {
    // Python 2 marks its strings with a u.
    if (literal.starts_with("u'") || literal.starts_with("u\"")) literal.remove_prefix(1);
    const auto* word =
        std::ranges::find_if(kWords, [&](const auto& pair) { return literal.starts_with(pair.first); });
    if (literal[0] == '\'' || literal[0] == '"') {
      move_string(literal, json);
    } else if (word != kWords.end()) {
      json += word->second;
      literal.remove_prefix(word->first.size());
    } else {
      json += literal[0];
      literal.remove_prefix(1);
    }
  }
  return json;
}

}  // namespace polymath
