#pragma once

#include <cstdint>
#include <span>

#include "ops/elements.hpp"

// The inner loops of the tuned operations, over dense rows of floats.
namespace polymath::ops::cpu {

/// Each `bag` numbers in `rows` go with one row of `sums`, or of `terms`.
void sum_rows(const float* matrix, std::span<const int64_t> rows, int64_t bag, float* sums, int64_t width);
void add_to_rows(float* matrix, std::span<const int64_t> rows, int64_t bag, const float* terms,
                 int64_t width);
void add_column_sums(float* sums, const float* matrix, int64_t rows, int64_t width);

/// Of `scale` times each row, in place.
void softmax(float* matrix, int64_t rows, int64_t width, float scale);
/// Turns the gradient of the weights into that of the scores, in place.
void softmax_backward(const float* weights, float* gradient, int64_t rows, int64_t width, float scale);

/// It does not depend on the number of threads, so ranks with unequal cores clip alike.
double sum_of_squares(const float* values, int64_t count);

/// For GruForward, GruBackward, Drop and LogitsToGradients, by rows, and for AdamUpdate, by elements.
template <class Kernel>
void run(const Kernel& kernel, int64_t count);

inline constexpr float kLeak = 0.2F;

/// The operands of ops::attend_along_edges.
struct EdgeAttention {
  std::span<const int64_t> starts;
  std::span<const int64_t> sources;
  int64_t heads;
  int64_t head_width;
  const float* messages;
  const float* scores;
  float* weights;  ///< [edges, heads]; the forward pass fills them for the backward pass
};

/// Both add to their outputs.
void edges_forward(const EdgeAttention& attention, float* sums);
void edges_backward(const EdgeAttention& attention, const float* grad_sums, float* grad_messages,
                    float* grad_scores);

}  // namespace polymath::ops::cpu
