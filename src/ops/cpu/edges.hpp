#pragma once

#include <cstdint>
#include <span>

namespace polymath::ops::cpu {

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
void edges_backward(const EdgeAttention& attention, const float* to_sums, float* to_messages,
                    float* to_scores);

}  // namespace polymath::ops::cpu
