#pragma once

#include "ops/cpu/kernels.hpp"
#include "ops/tensor.hpp"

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

}  // namespace polymath::ops
