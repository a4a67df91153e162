#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "text/tokenizer.hpp"

namespace polymath {

/// The amount in a cell such as "815", "-4.5", "$1,200" or "5 miles". A code such as "00123" has none.
std::optional<double> amount_in(std::string_view cell);

struct NumberRange {
  double least;
  double most;
  ByteRange bytes;  ///< the words that state it
};

/// What a text in folded case says of numbers: "100-150", "between 2 and 4", "under $90", "4.5分以上". Ends
/// are included, and a number on its own is a range of one.
std::vector<NumberRange> ranges_in(std::string_view text);

}  // namespace polymath
