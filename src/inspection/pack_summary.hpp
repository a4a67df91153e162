#pragma once

#include <string>
#include <string_view>

#include "inspection/sample_view.hpp"
#include "sharding/pack.hpp"

namespace polymath::inspection {

/// Sizes, each source's coverage, unknown words and what the limits cut, with a column for each split.
std::string describe_pack(const Pack& pack, const Limits& limits);

/// Refuses a `number` that the split does not have.
std::string describe_sample(const Pack& pack, std::string_view split, int64_t number, const Limits& limits);

}  // namespace polymath::inspection
