#pragma once

#include <boost/dynamic_bitset.hpp>

#include "lookup/catalogue.hpp"
#include "lookup/lookup.hpp"

namespace polymath::lookup {

using RowBits = boost::dynamic_bitset<uint64_t>;

/// A clause, in terms of the catalogue.
struct Filter {
  Route route;
  Sign sign = Sign::kEqual;
  std::string said;  ///< the value
  Match match;       ///< for text
  double amount = 0;

  bool is_name_of(const Collection& collection) const { return route.column == &collection.names(); }
  /// Of the collection that the route starts from. A row with an empty cell never passes.
  RowBits rows(const Collection& collection) const;
  /// The same for one row. Empty if its cell is.
  std::optional<bool> passes(int32_t row) const;
};

/// Up to `most`.
std::vector<int32_t> first_rows(const RowBits& rows, size_t most);

}  // namespace polymath::lookup
