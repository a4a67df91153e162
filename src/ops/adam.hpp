#pragma once

#include "ops/elements.hpp"
#include "ops/tensor.hpp"

namespace polymath::ops {

/// Flat, and all of one length.
struct AdamBuffers {
  Tensor weights;
  Tensor gradients;
  Tensor means;
  Tensor squares;
  Tensor average;  ///< of the weights; may be undefined
};

double sum_of_squares(const Tensor& flat);

/// Scales the gradients, updates moments, weights and their average, and zeroes the gradients, in one pass.
void adam(const AdamBuffers& buffers, const AdamStep& step);

namespace plain {
double sum_of_squares(const Tensor& flat);
void adam(const AdamBuffers& buffers, const AdamStep& step);
}  // namespace plain

}  // namespace polymath::ops
