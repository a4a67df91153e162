#include "importers/csv_writer.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace polymath {
namespace {

struct Column {
  std::string name;
  size_t width = 1;
};

std::vector<Column> columns_of(const Table& table) {
  std::vector<Column> columns;
  for (const Row& row : table.rows) {
    for (const auto& [name, values] : row) {
      const auto known = std::ranges::find(columns, name, &Column::name);
      Column& column = known != columns.end() ? *known : columns.emplace_back(Column{name});
      column.width = std::max(column.width, values.size());
    }
  }
  return columns;
}

std::string field_of(std::string_view value) {
  if (value.find_first_of(",;\"\t\r\n") == std::string_view::npos) return std::string(value);
  std::string field = "\"";
  for (const char byte : value) field.append(byte == '"' ? 2 : 1, byte);
  return field + '"';
}

}  // namespace

std::string format_csv(const Table& table) {
  const std::vector<Column> columns = columns_of(table);
  std::vector<std::string> fields;
  for (const auto& [name, width] : columns) fields.insert(fields.end(), width, field_of(name));
  std::string text = fmt::format("{}\n", fmt::join(fields, ","));
  for (const Row& row : table.rows) {
    fields.clear();
    for (const auto& [name, width] : columns) {
      const size_t end = fields.size() + width;
      if (const auto own = std::ranges::find(row, name, &Attribute::name); own != row.end())
        std::ranges::transform(own->values, std::back_inserter(fields), field_of);
      fields.resize(end);
    }
    text += fmt::format("{}\n", fmt::join(fields, ","));
  }
  return text;
}

}  // namespace polymath
