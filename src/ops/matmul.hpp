#pragma once

#include "ops/tensor.hpp"

// Matmuls inside the tuned operations, with no gradient of their own.
namespace polymath::ops {

/// In float32, whatever the precision of the two operands.
Tensor matmul(const Tensor& left, const Tensor& right);

void add_matmul(const Tensor& out, const Tensor& left, const Tensor& right);

}  // namespace polymath::ops
