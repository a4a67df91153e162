#pragma once

#include <memory>
#include <vector>

#include "ops/transformer.hpp"

namespace polymath::ops {

namespace onednn {
class PackedWeights;
}

/// LoRA's update to several matrices that are stacked. Each has its own factors, which are stacked likewise.
struct LowRank {
  Parameter* down = nullptr;   ///< [matrices * rank, inputs]
  Parameter* up = nullptr;     ///< [outputs, rank]
  std::vector<int64_t> parts;  ///< the outputs of each matrix
  float scale = 1;
};

/// A pretrained linear layer. Its matrix, [outputs, inputs], is trained, or frozen and perhaps adapted.
class Projection {
 public:
  Projection() = default;
  /// A frozen matrix is float32 or bfloat16, on the host. The bias may be undefined.
  explicit Projection(Weights matrix, Weights bias = {}, LowRank update = {});

  /// Adds `residual`, if it is defined.
  Tensor operator()(const Activations& inputs, const Tensor& residual = {}) const;

 private:
  Tensor plain(const Tensor& rows) const;
  /// The low-rank factor's rows, scaled.
  Tensor reduce(const Tensor& rows) const;
  void add_to_gradients(const Tensor& rows, const Tensor& reduced, const Tensor& gradient,
                        const Tensor& grad_rows) const;

  int64_t outputs_ = 0;
  Weights matrix_;
  std::shared_ptr<const onednn::PackedWeights> packed_;  ///< in place of a frozen matrix, for tuned kernels
  Weights bias_;
  LowRank update_;
};

}  // namespace polymath::ops
