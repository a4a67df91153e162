#pragma once

#include <cstdint>
#include <iterator>

namespace polymath {

/// A size as the pack's arrays hold it.
int32_t count_of(const auto& items) { return static_cast<int32_t>(std::size(items)); }

}  // namespace polymath
