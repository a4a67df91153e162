#include "ops/attention.hpp"

#include "ops/cpu/kernels.hpp"
#include "ops/cpu/matrix.hpp"
#include "ops/cpu/parallel.hpp"
#include "ops/parameter.hpp"

namespace polymath::ops {
namespace {

/// One side of the blocks as a padded batch, for the plain twins.
Padding padded(const Blocks& blocks, Span Block::* side, int64_t width = 0) {
  std::vector<Span> spans;
  for (const Block& block : blocks) {
    spans.push_back(block.*side);
    width = std::max<int64_t>(width, spans.back().size());
  }
  return {spans, std::ssize(spans), width};
}

/// A matrix whose rows may lie apart, as in a slice of a wider one. Its columns are split among the heads.
class Operand {
 public:
  explicit Operand(const Tensor& matrix, int64_t heads = 1)
      : tensor(matrix.stride(1) == 1 ? matrix.detach() : matrix.detach().contiguous()),
        depth(matrix.size(1) / heads),
        heads_(heads) {}

  cpu::Target at(Span rows, int64_t head = 0) const {
    return {floats(tensor) + rows.begin * tensor.stride(0) + head * depth, tensor.stride(0)};
  }
  Operand zeros_like() const { return Operand(zeros(tensor.sizes()), heads_); }

  Tensor tensor;
  int64_t depth;  ///< of a head

 private:
  int64_t heads_;
};

/// One head of one block. Its three matmuls are also one another's gradients.
struct BlockHead : Block {
  int64_t head = 0;
  int64_t offset = 0;  ///< of its attention weights

  /// `out` [queries, keys] += Q Kᵀ.
  void add_scores(const Operand& q, const Operand& k, cpu::Target out) const {
    cpu::add_matmul(q.at(queries, head), k.at(keys, head).transposed(),
                    {queries.size(), q.depth, keys.size()}, out);
  }
  /// The queries' rows of `out` += W V.
  void add_mix(cpu::View weights, const Operand& v, const Operand& out) const {
    cpu::add_matmul(weights, v.at(keys, head), {queries.size(), keys.size(), v.depth}, out.at(queries, head));
  }
  /// The keys' rows of `out` += Wᵀ Q.
  void add_transposed_mix(cpu::View weights, const Operand& q, const Operand& out) const {
    cpu::add_matmul(weights.transposed(), q.at(queries, head), {keys.size(), queries.size(), q.depth},
                    out.at(keys, head));
  }

  cpu::Target weights_in(const Tensor& all) const { return {floats(all) + offset, keys.size()}; }
  void drop(const float* weights, float* dropped, const AttentionOptions& options) const {
    cpu::run(Drop{keys.size(), weights, dropped, &options.row_keys.values()[queries.begin],
                  options.dropout.at(head).mask()},
             queries.size());
  }
};

}  // namespace

Tensor plain::block_scores(const Tensor& queries, const Tensor& keys, const Blocks& blocks, int64_t width) {
  const Padding q = padded(blocks, &Block::queries);
  const Padding k = padded(blocks, &Block::keys, width);
  return q.unpad(q.pad(queries).bmm(k.pad(keys).mT()).masked_fill(k.is_padding().unsqueeze(1), kMasked));
}

Tensor plain::block_mix(const Tensor& weights, const Tensor& values, const Blocks& blocks) {
  const Padding q = padded(blocks, &Block::queries);
  const Padding k = padded(blocks, &Block::keys, weights.size(1));
  return q.unpad(q.pad(weights).masked_fill(k.is_padding().unsqueeze(1), 0).bmm(k.pad(values)));
}

Tensor plain::attend(const Tensor& queries, const Tensor& keys, const Tensor& values, const Blocks& blocks,
                     const AttentionOptions& options) {
  const Padding q = padded(blocks, &Block::queries);
  const Padding k = padded(blocks, &Block::keys);
  const auto by_head = [&](const Tensor& slots) {
    return slots.unflatten(2, {options.heads, -1}).transpose(1, 2);
  };
  const Tensor scores = by_head(q.pad(queries)).matmul(by_head(k.pad(keys)).mT()) * options.scale;
  Tensor weights = scores.masked_fill(k.is_padding().view({-1, 1, 1, k.width()}), kMasked).softmax(3);
  if (options.dropout.active()) {
    std::vector<Tensor> masks(options.heads);
    for (int64_t head = 0; head < options.heads; ++head) {
      masks[head] = dropout_mask(q.pad(options.row_keys.tensor()), k.width(), options.dropout.at(head));
    }
    weights = weights * at::stack(masks, 1);
  }
  return q.unpad(weights.matmul(by_head(k.pad(values))).transpose(1, 2).flatten(2));
}

Tensor block_scores(const Tensor& queries, const Tensor& keys, const Blocks& blocks, int64_t width) {
  if (!tuned_for_cpu()) return plain::block_scores(queries, keys, blocks, width);
  const Operand q(queries), k(keys), scores(zeros({queries.size(0), width}));
  cpu::parallel_for_each(blocks, [&](const Block& block) {
    const cpu::Target own = scores.at(block.queries);
    BlockHead{block}.add_scores(q, k, own);
    for (int64_t row = 0; row < block.queries.size(); ++row)
      std::fill_n(own.from(row, block.keys.size()).data, width - block.keys.size(), kMasked);
  });
  return record(scores.tensor, {queries, keys}, {}, [=](const Tensor& gradient) {
    const Operand grad_scores(gradient), grad_q = q.zeros_like(), grad_k = k.zeros_like();
    cpu::parallel_for_each(blocks, [&](const Block& block) {
      BlockHead{block}.add_mix(grad_scores.at(block.queries), k, grad_q);
      BlockHead{block}.add_transposed_mix(grad_scores.at(block.queries), q, grad_k);
    });
    return std::vector{grad_q.tensor, grad_k.tensor};
  });
}

Tensor block_mix(const Tensor& weights, const Tensor& values, const Blocks& blocks) {
  if (!tuned_for_cpu()) return plain::block_mix(weights, values, blocks);
  const Operand w(weights), v(values), out(zeros({weights.size(0), values.size(1)}));
  cpu::parallel_for_each(blocks,
                         [&](const Block& block) { BlockHead{block}.add_mix(w.at(block.queries), v, out); });
  return record(out.tensor, {weights, values}, {}, [=](const Tensor& gradient) {
    const Operand grad_out(gradient), grad_w = w.zeros_like(), grad_v = v.zeros_like();
    cpu::parallel_for_each(blocks, [&](const Block& block) {
      BlockHead{block}.add_scores(grad_out, v, grad_w.at(block.queries));
      BlockHead{block}.add_transposed_mix(w.at(block.queries), grad_out, grad_v);
    });
    return std::vector{grad_w.tensor, grad_v.tensor};
  });
}

Tensor attend(const Tensor& queries, const Tensor& keys, const Tensor& values, const Blocks& blocks,
              const AttentionOptions& options) {
  if (!tuned_for_cpu()) return plain::attend(queries, keys, values, blocks, options);
  std::vector<BlockHead> tasks;
  int64_t total = 0;
  for (const Block& block : blocks) {
    for (int64_t head = 0; head < options.heads; ++head) {
      tasks.push_back({block, head, total});
      total += int64_t{block.queries.size()} * block.keys.size();
    }
  }
  const Operand q(queries, options.heads), k(keys, options.heads), v(values, options.heads);
  const Tensor weights = zeros({total});  // each task's [queries, keys], end to end
  const Tensor dropped = options.dropout.active() ? empty({total}) : weights;
  const Operand out(zeros({queries.size(0), values.size(1)}), options.heads);

  cpu::parallel_for_each(tasks, [&](const BlockHead& task) {
    const cpu::Target own = task.weights_in(weights);
    task.add_scores(q, k, own);
    cpu::softmax(own.data, task.queries.size(), task.keys.size(), options.scale);
    if (options.dropout.active()) task.drop(own.data, task.weights_in(dropped).data, options);
    task.add_mix(task.weights_in(dropped), v, out);
  });

  const bool keys_are_values = keys.is_same(values);
  return record(out.tensor, {queries, keys, values}, {}, [=](const Tensor& gradient) {
    const Operand grad_out(gradient, options.heads), grad_q = q.zeros_like(), grad_k = k.zeros_like();
    const Operand grad_v = keys_are_values ? grad_k : v.zeros_like();
    cpu::parallel_for_each(tasks, [&](const BlockHead& task) {
      task.add_transposed_mix(task.weights_in(dropped), grad_out, grad_v);

      std::vector<float> buffer(int64_t{task.queries.size()} * task.keys.size());
      const cpu::Target grad_scores{buffer.data(), task.keys.size()};
      task.add_scores(grad_out, v, grad_scores);
      if (options.dropout.active()) task.drop(buffer.data(), buffer.data(), options);
      cpu::softmax_backward(task.weights_in(weights).data, buffer.data(), task.queries.size(),
                            task.keys.size(), options.scale);

      task.add_mix(grad_scores, k, grad_q);
      task.add_transposed_mix(grad_scores, q, grad_k);
    });
    return std::vector{grad_q.tensor, grad_k.tensor, keys_are_values ? Tensor() : grad_v.tensor};
  });
}

}  // namespace polymath::ops
