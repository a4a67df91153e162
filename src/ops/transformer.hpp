#pragma once

#include "ops/parameter.hpp"

// The operations of a transformer's layer besides its projections and attention.
namespace polymath::ops {

/// Pretrained weights, which are either trained further or frozen.
struct Weights {
  Parameter* trained = nullptr;
  Tensor frozen;

  bool defined() const { return trained != nullptr || frozen.defined(); }
  const Tensor& value() const { return trained != nullptr ? trained->value() : frozen; }
  /// For use in plain ATen expressions.
  Tensor tracked() const { return trained != nullptr ? trained->tracked() : frozen; }
};

/// Rows that a backward pass can compute again from what is kept anyway, and so need not keep.
struct Activations {
  Tensor rows;
  std::function<Tensor()> recompute;  ///< empty if they must be kept
};

Activations rms_norm(const Tensor& rows, const Weights& gains, float epsilon);

/// SiLU of each row's first half, times its second.
Activations swiglu(const Tensor& rows);

/// The rotary embedding's, for each row: [rows, half a head's width].
struct Angles {
  Tensor cosines;
  Tensor sines;
};

/// Turns each row's first `heads` heads. It may overwrite `rows`, and their gradient.
Tensor rotate(const Tensor& rows, int64_t heads, const Angles& angles);

/// log softmax at each row's target. It may overwrite the logits.
Tensor log_softmax_at(const Tensor& logits, const Ids& targets);

namespace plain {
Tensor rms_norm(const Tensor& rows, const Weights& gains, float epsilon);
Tensor swiglu(const Tensor& rows);
Tensor rotate(const Tensor& rows, int64_t heads, const Angles& angles);
Tensor log_softmax_at(const Tensor& logits, const Ids& targets);
}  // namespace plain

}  // namespace polymath::ops
