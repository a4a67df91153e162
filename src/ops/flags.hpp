#pragma once

#include "ops/tensor.hpp"

namespace polymath::ops {

/// `flags` holds [rows, width] sets of bits, and `worths` is [rows, bits]. Sums the worths of each set's
/// bits.
Tensor sum_flagged(const Tensor& worths, const Ids& flags);

namespace plain {
Tensor sum_flagged(const Tensor& worths, const Ids& flags);
}  // namespace plain

}  // namespace polymath::ops
