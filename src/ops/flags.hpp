#pragma once

#include "ops/tensor.hpp"

namespace polymath::ops {

/// For each bitset in `flags` [rows, width], the sum of its bits' `weights` [rows, bits]: [rows, width].
Tensor sum_flagged(const Tensor& weights, const Ids& flags);

namespace plain {
Tensor sum_flagged(const Tensor& weights, const Ids& flags);
}  // namespace plain

}  // namespace polymath::ops
