#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lookup/language.hpp"

namespace polymath::lookup {

enum class Type : uint8_t { kText, kFlag, kAmount, kTime, kDate };

/// What can be put in order: an amount, a time of day in minutes, or an ISO date as the number YYYYMMDD.
struct Quantity {
  Type type;
  double value;
  std::string unit;  ///< or its currency, or the half of the day
};

std::optional<Quantity> parse_quantity(std::string_view text, const Language& language,
                                       bool has_decimal_commas = false);

/// Its value in another unit, unless the two measure different things. No unit is taken for the same one.
std::optional<double> in_unit(const Quantity& quantity, std::string_view unit, const Language& language);

}  // namespace polymath::lookup
