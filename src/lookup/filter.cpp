#include "lookup/filter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace polymath::lookup {
namespace {

/// The rows with an entry that passes. This is the loop that a large table's lookups spend their time in.
RowBits rows_where(const Column& column, size_t rows, auto passes) {
  std::vector<uint64_t> blocks((rows + 63) / 64);
  for (size_t place = 0; place < column.entries.size(); ++place) {
    const auto row = static_cast<uint32_t>(column.entries[place].row);
    blocks[row / 64] |= static_cast<uint64_t>(passes(place)) << (row % 64);
  }
  RowBits bits(blocks.begin(), blocks.end());
  bits.resize(rows);
  return bits;
}

RowBits rows_with_value(const Column& column, size_t rows, const std::vector<int32_t>& values) {
  if (values.size() == 1)
    return rows_where(column, rows,
                      [&, only = values[0]](size_t at) { return column.entries[at].value == only; });
  std::vector<uint8_t> is_wanted(values.empty() ? 0 : values.back() + 1);
  for (const int32_t value : values) is_wanted[value] = 1;
  return rows_where(column, rows, [&](size_t place) {
    const auto value = static_cast<size_t>(column.entries[place].value);
    return value < is_wanted.size() && is_wanted[value] != 0;
  });
}

/// The amounts that pass, from the least to the most. Those that are unequal are all but these.
std::pair<double, double> bounds_of(Sign sign, double amount) {
  // A change of unit leaves rounding. The neighbours of zero are subnormal, which models have read as zero.
  const double slack = 1e-12 * std::max(std::abs(amount), 1e-100),
               infinity = std::numeric_limits<double>::infinity();
  const double below = std::nextafter(amount - slack, -infinity),
               above = std::nextafter(amount + slack, infinity);
  double least = amount - slack, most = amount + slack;
  if (sign == Sign::kLess || sign == Sign::kAtMost) least = -infinity;
  if (sign == Sign::kMore || sign == Sign::kAtLeast) most = infinity;
  if (sign == Sign::kLess) most = below;
  if (sign == Sign::kMore) least = above;
  return {least, most};
}

RowBits rows_with_amount(const Column& column, size_t rows, std::pair<double, double> bounds) {
  return rows_where(column, rows, [&](size_t place) {
    return static_cast<int>(column.amounts[place] >= bounds.first) &
           static_cast<int>(column.amounts[place] <= bounds.second);
  });
}

bool is_filled(const Column& column, size_t place) {
  return column.type == Type::kText ? column.entries[place].value >= 0 : !std::isnan(column.amounts[place]);
}

}  // namespace

RowBits Filter::rows(const Collection& collection) const {
  const Column& column = *route.column;
  const size_t count = route.link != nullptr ? route.link->target->rows : collection.rows;
  const auto follow = [&](const RowBits& own) {
    const std::vector<int32_t>& targets = route.link->targets;
    return rows_where(*route.link, collection.rows,
                      [&](size_t at) { return targets[at] >= 0 && own[targets[at]]; });
  };
  RowBits passing = column.type == Type::kText ? rows_with_value(column, count, match.values)
                                               : rows_with_amount(column, count, bounds_of(sign, amount));
  if (route.link != nullptr) passing = follow(passing);
  if (sign != Sign::kUnequal) return passing;
  const RowBits filled = rows_where(column, count, [&](size_t at) { return is_filled(column, at); });
  return (route.link != nullptr ? follow(filled) : filled) - passing;
}

std::optional<bool> Filter::passes(int32_t row) const {
  const Column& column = *route.column;
  const std::pair<double, double> bounds = bounds_of(sign, amount);
  std::optional<bool> verdict;
  const auto test = [&](int32_t own) {
    for (const Column::Entry& entry : column.of(own)) {
      const size_t place = column.place_of(entry);
      if (!is_filled(column, place)) continue;
      verdict = verdict.value_or(false) ||
                (column.type == Type::kText
                     ? std::ranges::binary_search(match.values, entry.value)
                     : column.amounts[place] >= bounds.first && column.amounts[place] <= bounds.second);
    }
  };
  if (route.link == nullptr) {
    test(row);
  } else {
    for (const Column::Entry& entry : route.link->of(row))
      test(route.link->targets[route.link->place_of(entry)]);
  }
  return verdict && sign == Sign::kUnequal ? !*verdict : verdict;
}

std::vector<int32_t> first_rows(const RowBits& rows, size_t most) {
  std::vector<int32_t> first;
  for (size_t row = rows.find_first(); row != RowBits::npos && first.size() < most; row = rows.find_next(row))
    first.push_back(static_cast<int32_t>(row));
  return first;
}

}  // namespace polymath::lookup
