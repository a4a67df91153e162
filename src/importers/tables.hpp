#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialogue/dialogue.hpp"

// What the importers of task dialogues do with rows.
namespace polymath {

inline constexpr std::array<std::string_view, 7> kWeekdays = {"monday", "tuesday",  "wednesday", "thursday",
                                                              "friday", "saturday", "sunday"};

inline Attribute cell(std::string_view column, std::string_view value) {
  return {std::string(column), {std::string(value)}};
}

/// The first value of a column; empty if the row lacks one.
inline std::string_view cell_of(const Row& row, std::string_view column) {
  const auto found = std::ranges::find(row, column, &Attribute::name);
  return found == row.end() || found->values.empty() ? std::string_view() : found->values[0];
}

/// Moves the first of `columns` that the row has to its front, where it names the row. False if it has none.
inline bool lead_with(Row& row, std::initializer_list<std::string_view> columns) {
  for (const std::string_view column : columns) {
    if (const auto found = std::ranges::find(row, column, &Attribute::name); found != row.end()) {
      std::rotate(row.begin(), found, found + 1);
      return true;
    }
  }
  return false;
}

/// Appends a row to the table of that name, which is made if need be. False if it has the row already.
inline bool add_row(Knowledge& knowledge, std::string_view table, const Row& row) {
  auto found = std::ranges::find(knowledge.tables, table, &Table::name);
  if (found == knowledge.tables.end()) found = knowledge.tables.insert(found, {std::string(table)});
  if (std::ranges::find(found->rows, row) != found->rows.end()) return false;
  found->rows.push_back(row);
  return true;
}

/// Splits SMD's "rain, low of 50F, high of 70F" into the weather, the low and the high.
inline std::optional<std::array<std::string_view, 3>> split_forecast(std::string_view text) {
  constexpr std::string_view kLow = ", low of ";
  constexpr std::string_view kHigh = ", high of ";
  const size_t low = text.find(kLow);
  const size_t high = text.find(kHigh, low);
  if (high == std::string_view::npos) return std::nullopt;
  return std::array{text.substr(0, low), text.substr(0, high).substr(low + kLow.size()),
                    text.substr(high + kHigh.size())};
}

/// The turns, one a line.
inline std::string transcript_of(const Dialogue& dialogue) {
  std::string text;
  for (const Turn& turn : dialogue.turns) text.append(turn.text).append("\n");
  return text;
}

}  // namespace polymath
