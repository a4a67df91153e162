#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "dialogue/dialogue.hpp"

// What the importers of task dialogues do with rows.
namespace polymath {

/// The first value of a column; empty if the row lacks one.
inline std::string_view cell_of(const Row& row, std::string_view column) {
  const auto found = std::ranges::find(row, column, &Attribute::name);
  return found == row.end() || found->values.empty() ? std::string_view() : found->values[0];
}

/// Makes a column the first, and so the row's name. False if the row lacks it.
inline bool lead_with(Row& row, std::string_view column) {
  const auto found = std::ranges::find(row, column, &Attribute::name);
  if (found == row.end()) return false;
  std::rotate(row.begin(), found, found + 1);
  return true;
}

/// Appends a row to the table of that name, which is made if need be. False if it has the row already.
inline bool add_row(Knowledge& knowledge, std::string_view table, const Row& row) {
  const auto found = std::ranges::find(knowledge.tables, table, &Table::name);
  std::vector<Row>& rows =
      (found != knowledge.tables.end() ? *found : knowledge.tables.emplace_back(Table{std::string(table)}))
          .rows;
  if (std::ranges::find(rows, row) != rows.end()) return false;
  rows.push_back(row);
  return true;
}

/// Its turns, one a line.
inline std::string transcript_of(const Dialogue& dialogue) {
  std::string text;
  for (const Turn& turn : dialogue.turns) text.append(turn.text).append("\n");
  return text;
}

}  // namespace polymath
