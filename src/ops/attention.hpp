#pragma once

#include "ops/dropout.hpp"
#include "ops/ragged.hpp"

// When gradients are wanted, no two blocks may share keys.
namespace polymath::ops {

struct AttentionOptions {
  int64_t heads = 1;
  float scale = 1;  ///< of the scores
  Dropout dropout;  ///< of the weights
  Ids row_keys;     ///< of the queries, for the dropout
};

/// softmax(scale Q Kᵀ) V within each block and head.
Tensor attend(const Tensor& queries, const Tensor& keys, const Tensor& values, const Blocks& blocks,
              const AttentionOptions& options = {});

/// Q Kᵀ within each block: [queries, `width`], with kMasked past a block's last key.
Tensor block_scores(const Tensor& queries, const Tensor& keys, const Blocks& blocks, int64_t width);

/// Each query row's `weights` [queries, width] times its block's `values`.
Tensor block_mix(const Tensor& weights, const Tensor& values, const Blocks& blocks);

namespace plain {
Tensor block_mix(const Tensor& weights, const Tensor& values, const Blocks& blocks);
Tensor attend(const Tensor& queries, const Tensor& keys, const Tensor& values, const Blocks& blocks,
              const AttentionOptions& options = {});
Tensor block_scores(const Tensor& queries, const Tensor& keys, const Blocks& blocks, int64_t width);
}  // namespace plain

}  // namespace polymath::ops
