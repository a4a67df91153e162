#pragma once

#include "ops/cpu/kernels.hpp"
#include "ops/tensor.hpp"

// What the tuned operations are built from. Nothing here has a gradient.

namespace polymath::ops {

namespace cuda {
/// As cpu::run, on LibTorch's current stream.
template <class Kernel>
void run(const Kernel& kernel, int64_t count);
}  // namespace cuda

/// Runs a kernel where this rank computes, which is where its pointers must point.
template <class Kernel>
void launch(const Kernel& kernel, int64_t count) {
  if (count == 0) return;
  if constexpr (kHasCuda) {
    if (runtime().device.is_cuda()) {
      cuda::run(kernel, count);
      return;
    }
  }
  cpu::run(kernel, count);
}

/// In float32, whatever the precision of the two operands.
Tensor matmul(const Tensor& left, const Tensor& right);

void add_matmul(const Tensor& out, const Tensor& left, const Tensor& right);

}  // namespace polymath::ops
