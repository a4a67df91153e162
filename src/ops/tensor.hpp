#pragma once

// Only the operations in use: all of ATen would double the time that each unit takes to compile.
#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/elu.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/log_sigmoid.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include <cstdint>
#include <span>
#include <vector>

namespace polymath {

using at::Tensor;

/// A masked logit. Unlike minus infinity, it gives no NaN when subtracted from itself.
inline constexpr float kMasked = -1e9F;

namespace ops {

#ifdef POLYMATH_CUDA
inline constexpr bool kHasCuda = true;
#else
inline constexpr bool kHasCuda = false;
#endif

/// Where and how this process computes. It is set once, before any model is built.
struct Runtime {
  at::Device device = at::kCPU;
  bool tuned = true;      ///< otherwise every operation is its plain twin
  bool bfloat16 = false;  ///< for the matmuls with weights in a training step
  bool graphs = false;    ///< whether time loops are padded, to be replayed as CUDA graphs
};

Runtime& runtime();

/// Uninitialized float32 on the device.
Tensor empty(at::IntArrayRef shape);
Tensor zeros(at::IntArrayRef shape);

/// For the operations whose tuned form has no CUDA kernel.
inline bool tuned_for_cpu() { return runtime().tuned && runtime().device.is_cpu(); }

inline float* floats(const Tensor& tensor) { return tensor.data_ptr<float>(); }

/// Of a contiguous matrix on the host.
inline std::span<float> row_of(const Tensor& matrix, int64_t row) {
  return {floats(matrix) + row * matrix.size(1), static_cast<size_t>(matrix.size(1))};
}

}  // namespace ops

/// Integers on both the host and the device, so that neither waits for the other. Copies share storage.
class Ids {
 public:
  Ids() = default;
  explicit Ids(std::span<const int64_t> values);

  int64_t size() const { return std::ssize(view_); }
  int64_t operator[](int64_t index) const { return view_[index]; }
  std::span<const int64_t> values() const { return view_; }
  const Tensor& tensor() const { return device_; }
  const int64_t* on_device() const { return device_.data_ptr<int64_t>(); }

 private:
  Tensor host_;
  Tensor device_;
  std::span<const int64_t> view_;
};

}  // namespace polymath
