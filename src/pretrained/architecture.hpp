#pragma once

#include <cstdint>
#include <vector>

#include "common/files.hpp"

namespace polymath {

/// A decoder of Llama's family, as its config.json describes it.
struct Architecture {
  /// Refuses any other by name.
  explicit Architecture(const Path& config);

  int64_t vocabulary;
  int64_t width;
  int64_t feed_forward;
  int64_t layers;
  int64_t heads;
  int64_t key_heads;
  int64_t head_width;
  int64_t positions;
  float epsilon;  ///< of RMSNorm
  bool ties_embeddings;
  bool has_input_biases;   ///< of queries, keys and values
  bool has_output_biases;  ///< of attention
  bool has_feed_forward_biases;
  bool normalizes_heads;           ///< of queries and keys
  std::vector<float> frequencies;  ///< of the rotary embedding
};

}  // namespace polymath
