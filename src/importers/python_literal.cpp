#include "importers/python_literal.hpp"

#include <algorithm>
#include <array>
#include <utility>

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
