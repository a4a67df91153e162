#include "common/toml.hpp"

#include <algorithm>

#include "common/errors.hpp"

namespace polymath {
namespace {

void collect_leaves(const toml::table& table, const std::string& prefix, std::vector<TomlLeaf>& leaves) {
  for (const auto& [key, value] : table) {
    const std::string name = prefix + std::string(key.str());
    if (const toml::table* inner = value.as_table()) {
      collect_leaves(*inner, name + ".", leaves);
    } else {
      leaves.push_back({name, &value});
    }
  }
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& source) {
  // The parser recurses on each part of a dotted key, with no limit of its own.
  constexpr int kMostDotsOnALine = 2000;
  int64_t line = 1;
  int dots = 0;
  for (const char letter : text) {
    line += letter == '\n' ? 1 : 0;
    dots = letter == '\n' ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > kMostDotsOnALine)
      refuse("{}:{}: the line has more than {} dots", source, line, kMostDotsOnALine);
  }
  try {
    return toml::parse(text, std::string_view(source));
  } catch (const toml::parse_error& error) {
    refuse("{}:{}: {}", source, error.source().begin.line, error.description());
  }
}

std::string place_of(const toml::node& node) {
  return fmt::format("{}:{}", node.source().path ? *node.source().path : "", node.source().begin.line);
}

std::vector<TomlLeaf> leaves_of(const toml::table& table) {
  std::vector<TomlLeaf> leaves;
  collect_leaves(table, "", leaves);
  std::ranges::sort(leaves, [](const TomlLeaf& a, const TomlLeaf& b) {
    return a.value->source().begin < b.value->source().begin;
  });
  return leaves;
}

}  // namespace polymath
