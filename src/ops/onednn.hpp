#pragma once

#include <memory>

#include "ops/tensor.hpp"

// Large matmuls on the CPU. oneDNN uses the widest instructions of any maker's processor, and reads weights
// in bfloat16 without a copy in float32. Operands are float32 or bfloat16, and results float32.
namespace polymath::ops::onednn {

/// Whether the processor multiplies in bfloat16.
bool has_bfloat16();

enum class Into : bool { kOverwrite, kAdd };

/// `left` `right`. Each matrix has a stride of one along its rows or its columns, and `out` along its rows.
void multiply(const Tensor& left, const Tensor& right, const Tensor& out, Into into);

/// A matrix W that never changes, laid out once for each way in which it is used.
class PackedWeights {
 public:
  explicit PackedWeights(const Tensor& matrix);
  ~PackedWeights();

  /// `rows` Wᵀ.
  void forward(const Tensor& rows, const Tensor& out, Into into) const;
  /// `gradient` W.
  void backward(const Tensor& gradient, const Tensor& out) const;

 private:
  struct Layouts;
  std::unique_ptr<Layouts> layouts_;
};

}  // namespace polymath::ops::onednn
