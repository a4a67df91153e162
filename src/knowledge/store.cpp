#include "knowledge/store.hpp"

#include <fmt/ranges.h>

namespace polymath {

int32_t KnowledgeStore::row_of(int32_t cell) const {
  const auto row = std::ranges::upper_bound(rows, cell, {}, [](const Row& each) { return each.cells.end; });
  return static_cast<int32_t>(row - rows.begin());
}

int32_t KnowledgeStore::infobox_of(int32_t field) const {
  const auto box =
      std::ranges::upper_bound(infoboxes, field, {}, [](const Infobox& each) { return each.fields.end; });
  return static_cast<int32_t>(box - infoboxes.begin());
}

std::string KnowledgeStore::describe() const {
  const auto counted = [](size_t count, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", count, count == 1 ? one : many);
  };
  std::vector<std::string> parts;
  if (!tables.empty())
    parts.push_back(counted(tables.size(), "table", "tables") + " with " +
                    counted(rows.size(), "row", "rows"));
  if (!triples.empty()) parts.push_back(counted(triples.size(), "triple", "triples"));
  if (!passages.empty()) parts.push_back(counted(passages.size(), "passage", "passages"));
  if (!infoboxes.empty()) parts.push_back(counted(infoboxes.size(), "infobox", "infoboxes"));
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace polymath
