#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "serving/chat.hpp"

namespace polymath {

std::string for_terminal(const Answer& answer) {
  struct Group {
    std::string evidence;
    std::vector<std::string> copies;
  };
  std::vector<Group> groups;
  for (const auto& [text, source, evidence, file, line, is_input] : answer.citations) {
    const std::string shown = file.empty() ? evidence : fmt::format("{}:{}  {}", file, line, evidence);
    const auto known = std::ranges::find(groups, shown, &Group::evidence);
    Group& group = known != groups.end() ? *known : groups.emplace_back(Group{shown});
    const std::string copy = fmt::format("{} <- {}", text, source);
    if (!is_input && std::ranges::count(group.copies, copy) == 0) group.copies.push_back(copy);
  }
  std::string lines = printable_lines(answer.text) + "\n";
  if (answer.truncated) lines += "  (cut short by search.max_words)\n";
  for (const auto& [evidence, copies] : groups) {
    for (const std::string& copy : copies) lines += fmt::format("  {}\n", printable(copy));
    lines += fmt::format("      {}\n", printable(evidence));
  }
  return lines;
}

std::string for_pipe(const JsonObject& json) {
  const std::string text = json.text();
  std::string line;
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    const int32_t character = next_character(text, offset);
    const std::string_view bytes = std::string_view(text).substr(start, offset - start);
    line += printable(bytes) == bytes ? std::string(bytes) : fmt::format("\\u{:04x}", character);
  }
  return line + "\n";
}

}  // namespace polymath
