#pragma once

#include <cstdint>
#include <span>

#include "ops/adam_step.hpp"
#include "ops/mask.hpp"

// The inner loops of the tuned operations, over dense rows of floats.
namespace polymath::ops::cpu {

/// Each `bag` numbers in `rows` go with one row of `sums`, or of `terms`.
void sum_rows(const float* matrix, std::span<const int64_t> rows, int64_t bag, float* sums, int64_t width);
void add_to_rows(float* matrix, std::span<const int64_t> rows, int64_t bag, const float* terms,
                 int64_t width);
void add_column_sums(float* sums, const float* matrix, int64_t rows, int64_t width);

/// `from` may be `to`.
void drop(const float* from, float* to, int64_t width, int64_t row_key, const Dropout& site);

/// Of `scale` times each row, in place.
void softmax(float* matrix, int64_t rows, int64_t width, float scale);
/// Turns the gradient of the weights into that of the scores, in place.
void softmax_backward(const float* weights, float* gradient, int64_t rows, int64_t width, float scale);

/// Gives each target's log-probability, and leaves (softmax - one-hot) times `sums` in place of each row.
void logits_to_gradients(float* logits, int64_t width, std::span<const int64_t> targets,
                         float* log_probabilities, float* sums);

/// One row. The gates, 3 `width` wide like both projections, are kept for the backward pass.
void gru_forward(const float* from_input, const float* from_state, const float* before, float* gates,
                 float* after, int64_t width);
/// One row. `hidden` comes as the state's projection and leaves as its gradient; `state` comes as the
/// gradient of the state after, and leaves as the direct part of that of the state before.
void gru_backward(const float* gates, const float* before, float* to_input, float* hidden, float* state,
                  int64_t width);

double sum_of_squares(const float* values, int64_t count);
void adam(float* weights, float* gradients, float* means, float* squares, float* average, int64_t count,
          AdamStep step);

}  // namespace polymath::ops::cpu
