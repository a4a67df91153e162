#pragma once

#include <cstdint>
#include <vector>

#include "ops/cpu/matrix.hpp"

namespace polymath::ops::cpu {

/// Neighbouring queries, and every key that any of them attends to.
struct QueryBlock {
  int64_t first = 0;  ///< among the queries
  int64_t count = 0;
  std::vector<int64_t> keys;
  std::vector<uint8_t> visible;  ///< [count, keys]
};

/// The operands of ops::attend_in_tree. Weights are not kept: the backward pass computes them again.
struct TreeAttention {
  const std::vector<QueryBlock>& blocks;
  const int64_t* query_rows;  ///< of each query, in `queries`
  int64_t key_heads;
  int64_t group;  ///< query heads to each of those
  int64_t head_width;
  View queries;
  View keys_and_values;  ///< each row has its keys, then its values

  /// A row for each query.
  void forward(Target outputs) const;
  /// Adds to gradients that are laid out as their operands are. There are `tokens` rows of keys.
  void backward(View grad_outputs, Target grad_queries, Target grad_keys_and_values, int64_t tokens) const;
};

}  // namespace polymath::ops::cpu
