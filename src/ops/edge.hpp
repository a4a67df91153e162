#pragma once

#include <compare>
#include <cstdint>

namespace polymath {

struct Edge {
  int32_t source;
  int32_t target;
  auto operator<=>(const Edge&) const = default;
};

}  // namespace polymath
