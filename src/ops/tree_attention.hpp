#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ops/cpu/tree_attention.hpp"
#include "ops/tensor.hpp"

// Causal attention over a forest of tokens, in which each sees itself and its ancestors. Sequences of any
// lengths then need no padding, and what several begin with is computed once.
namespace polymath::ops {

/// Which keys some tokens attend to. One serves every layer.
class AttentionPlan {
 public:
  /// A token's parent is an earlier one, or -1. `queries` are distinct tokens from `first_new` on.
  AttentionPlan(std::span<const int64_t> parents, int64_t first_new, std::span<const int64_t> queries);

  /// Among the new tokens.
  const Ids& query_rows() const { return query_rows_; }
  const std::vector<cpu::QueryBlock>& blocks() const { return blocks_; }
  /// [queries, tokens], on the device.
  const Tensor& mask() const;

 private:
  int64_t tokens_;
  Ids query_rows_;
  std::vector<cpu::QueryBlock> blocks_;
  mutable Tensor mask_;
};

struct Heads {
  int64_t queries;
  int64_t keys;  ///< which divides `queries`
  int64_t width;
};

/// Each new token has a row of queries, keys and values. `cached` has the keys and values of all tokens, the
/// new ones too; it is undefined if all are new, as they must be for a gradient. Returns a row for each
/// query.
Tensor attend_in_tree(const Tensor& rows, const Tensor& cached, const Heads& heads,
                      const std::shared_ptr<const AttentionPlan>& plan);

namespace plain {
Tensor attend_in_tree(const Tensor& rows, const Tensor& cached, const Heads& heads,
                      const AttentionPlan& plan);
}

}  // namespace polymath::ops
