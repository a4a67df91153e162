#include "ops/tree_attention.hpp"

#include <ATen/ops/scaled_dot_product_attention.h>

#include <algorithm>

#include "ops/parameter.hpp"

namespace polymath::ops {
namespace {

constexpr int64_t kMostQueriesInBlock = 48;

std::vector<cpu::QueryBlock> blocks_of(std::span<const int64_t> parents, std::span<const int64_t> queries) {
  std::vector<cpu::QueryBlock> blocks;
  std::vector<int64_t> places(parents.size(), -1);  // among the last block's keys
  const auto close_block = [&] {
    cpu::QueryBlock& block = blocks.back();
    block.visible.resize(block.count * block.keys.size());
    for (int64_t row = 0; row < block.count; ++row) {
      for (int64_t token = queries[block.first + row]; token >= 0; token = parents[token])
        block.visible[row * block.keys.size() + places[token]] = 1;
    }
    for (const int64_t key : block.keys) places[key] = -1;
  };
  for (int64_t index = 0; index < std::ssize(queries); ++index) {
    int64_t seen = 0, unlisted = 0;
    for (int64_t token = queries[index]; token >= 0; token = parents[token], ++seen)
      unlisted += places[token] < 0 ? 1 : 0;
    // A query joins a block only if it has a use for much of its keys.
    if (blocks.empty() || blocks.back().count == kMostQueriesInBlock ||
        std::ssize(blocks.back().keys) + unlisted > seen + seen / 2 + kMostQueriesInBlock) {
      if (!blocks.empty()) close_block();
      blocks.push_back({.first = index});
    }
    cpu::QueryBlock& block = blocks.back();
    ++block.count;
    for (int64_t token = queries[index]; token >= 0 && places[token] < 0; token = parents[token]) {
      places[token] = std::ssize(block.keys);
      block.keys.push_back(token);
    }
  }
  if (!blocks.empty()) close_block();
  return blocks;
}

cpu::Target columns_from(const Tensor& matrix, int64_t first = 0) {
  return {floats(matrix) + first, matrix.stride(0)};
}

}  // namespace

AttentionPlan::AttentionPlan(std::span<const int64_t> parents, int64_t first_new,
                             std::span<const int64_t> queries)
    : tokens_(std::ssize(parents)), blocks_(blocks_of(parents, queries)) {
  std::vector<int64_t> rows;
  for (const int64_t query : queries) rows.push_back(query - first_new);
  query_rows_ = Ids(rows);
}

const Tensor& AttentionPlan::mask() const {
  if (mask_.defined()) return mask_;
  const Tensor host = at::zeros({query_rows_.size(), tokens_}, at::kBool);
  for (const auto& [first, count, keys, visible] : blocks_) {
    bool* row = host.data_ptr<bool>() + first * tokens_;
    for (size_t cell = 0; cell < visible.size(); row += tokens_) {
      for (const int64_t key : keys) row[key] = visible[cell++] != 0;
    }
  }
  return mask_ = host.to(runtime().device);
}

Tensor plain::attend_in_tree(const Tensor& rows, const Tensor& cached, const Heads& heads,
                             const AttentionPlan& plan) {
  const int64_t query_width = heads.queries * heads.width;
  const auto by_head = [&](const Tensor& matrix) {  // [1, query heads, tokens, width]
    const Tensor split = matrix.unflatten(1, {matrix.size(1) / heads.width, heads.width}).transpose(0, 1);
    const int64_t group = heads.queries / split.size(0);
    return split.unsqueeze(1).expand({-1, group, -1, -1}).flatten(0, 1).unsqueeze(0);
  };
  const Tensor queries = rows.slice(1, 0, query_width).index_select(0, plan.query_rows().tensor());
  const std::vector<Tensor> memory = (cached.defined() ? cached : rows.slice(1, query_width)).chunk(2, 1);
  const Tensor sums =
      at::scaled_dot_product_attention(by_head(queries), by_head(memory[0]), by_head(memory[1]), plan.mask());
  return sums.squeeze(0).transpose(0, 1).flatten(1);
}

Tensor attend_in_tree(const Tensor& rows, const Tensor& cached, const Heads& heads,
                      const std::shared_ptr<const AttentionPlan>& plan) {
  if (!tuned_for_cpu()) return plain::attend_in_tree(rows, cached, heads, *plan);
  const int64_t query_width = heads.queries * heads.width;
  const Tensor inputs = rows.detach().contiguous();
  const cpu::TreeAttention attention{
      plan->blocks(),
      plan->query_rows().values().data(),
      heads.keys,
      heads.queries / heads.keys,
      heads.width,
      columns_from(inputs),
      cached.defined() ? columns_from(cached) : columns_from(inputs, query_width)};
  const Tensor outputs = empty({plan->query_rows().size(), query_width});
  attention.forward(columns_from(outputs));
  return record(outputs, {rows}, {}, [attention, inputs, plan, query_width](const Tensor& gradient) {
    const Tensor grad_inputs = zeros(inputs.sizes());
    attention.backward(columns_from(gradient), columns_from(grad_inputs),
                       columns_from(grad_inputs, query_width), inputs.size(0));
    return std::vector{grad_inputs};
  });
}

}  // namespace polymath::ops
