#pragma once

#include <cstdint>

// The loops of a transformer's layer besides its matmuls and attention, over dense rows of floats.
namespace polymath::ops::cpu {

struct RmsNorm {
  int64_t rows;
  int64_t width;
  const float* inputs;
  const float* gains;
  float epsilon;

  void forward(float* outputs) const;
  /// Adds to `grad_gains`, which may be null.
  void backward(const float* grad_outputs, float* grad_inputs, float* grad_gains) const;
};

/// An input row is `width` gates and then as many values.
struct SwiGlu {
  int64_t rows;
  int64_t width;
  const float* inputs;

  void forward(float* outputs) const;
  void backward(const float* grad_outputs, float* grad_inputs) const;
};

/// Turns the first `heads` heads of each row in place. Element i of a head pairs with element i + `pairs`.
struct Rotation {
  int64_t rows;
  int64_t width;
  int64_t heads;
  int64_t pairs;
  const float* cosines;  ///< [rows, pairs]
  const float* sines;

  /// A `direction` of -1 turns them back.
  void apply(float* matrix, float direction) const;
};

}  // namespace polymath::ops::cpu
