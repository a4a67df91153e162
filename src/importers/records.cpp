#include "importers/records.hpp"

#include <algorithm>
#include <memory>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace polymath {
namespace {

constexpr std::string_view kJsonSpace = " \t\r\n";

/// The offset of the comma or bracket that ends the record at `offset`; the text's size if it is cut short.
size_t end_of_record(std::string_view text, size_t offset) {
  size_t depth = 0;
  bool in_string = false;
  for (; offset < text.size(); ++offset) {
    const char byte = text[offset];
    if (in_string) {
      if (byte == '\\') ++offset;
      in_string = byte != '"';
    } else if (byte == '"') {
      in_string = true;
    } else if (byte == '[' || byte == '{') {
      ++depth;
    } else if (byte == ']' || byte == '}' || byte == ',') {
      if (depth == 0) return offset;
      if (byte != ',') --depth;
    }
  }
  return text.size();
}

/// Lets the parser name the fault in the record that follows the comma or bracket at `separator`, with the
/// line and column that it has in the file.
[[noreturn]] void refuse_after(std::string_view text, size_t separator, char opening,
                               const std::string& file) {
  const std::string_view before = text.substr(0, separator);
  const int64_t line = 1 + std::ranges::count(before, '\n');
  std::string rest(before.size() - (before.rfind('\n') + 1), ' ');
  rest.append(1, opening).append(text.substr(separator + 1));
  const JsonDocument document(rest, file, line);
  refuse("{}:{}: not valid JSON: nothing follows the comma", file, line);
}

}  // namespace

void for_each_record(std::string_view text, const Member& member, JsonKind kind, const RecordVisitor& visit) {
  const std::string file = member.path.string();
  const bool is_list = kind == JsonKind::kArray;
  const char opening = is_list ? '[' : '{';
  const char closing = is_list ? ']' : '}';
  text = without_byte_order_mark(text);
  size_t separator = text.find_first_not_of(kJsonSpace);
  if (separator == std::string_view::npos || text[separator] != opening) {
    const JsonDocument document(text, file);
    document.root().refuse(is_list ? "must be a list of dialogues" : "must be an object of dialogues by id");
  }

  for (size_t index = 0; text[separator] != closing; ++index) {
    const size_t end = end_of_record(text, separator + 1);
    const bool is_last = end < text.size() && text[end] == closing &&
                         text.find_first_not_of(kJsonSpace, end + 1) == std::string_view::npos;
    const bool is_blank = text.find_first_not_of(kJsonSpace, separator + 1) == end;
    if (is_last && is_blank && index == 0) return;
    if (is_blank || end == text.size() || (!is_last && text[end] != ',')) {
      refuse_after(text, separator, opening, file);
    }

    const std::string_view record = text.substr(separator + 1, end - separator - 1);
    const std::string item = fmt::format("{}: [{}]", file, index);
    std::unique_ptr<JsonDocument> document;
    try {
      document = is_list ? std::make_unique<JsonDocument>(record, item)
                         : std::make_unique<JsonDocument>(fmt::format("{{{}}}", record), file);
    } catch (const InputError& error) {
      // A repeated key has its place already; only a fault of syntax needs the file's lines and columns.
      if (std::string_view(error.what()).find(": column ") == std::string_view::npos) throw;
      refuse_after(text, separator, opening, file);
    }
    const Json json = is_list ? document->root() : document->root().members().front();
    visit(json, is_list ? item : fmt::format("{}: {}", file, json.key()));
    separator = end;
  }
}

Role role_of(const Json& json, std::string_view user, std::string_view assistant) {
  if (json.string() == user) return Role::kUser;
  if (json.string() == assistant) return Role::kAssistant;
  json.refuse(fmt::format("must be '{}' or '{}', not {}", user, assistant, quote(json.string())));
}

}  // namespace polymath
