#include "ops/attention.hpp"

#include <algorithm>

#include "ops/cpu/kernels.hpp"
#include "ops/cpu/matrix.hpp"
#include "ops/cpu/parallel.hpp"
#include "ops/dropout.hpp"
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

/// A matrix whose rows may lie apart, as in a slice of a wider one.
class Strided {
 public:
  explicit Strided(const Tensor& matrix)
      : held_(matrix.stride(1) == 1 ? matrix.detach() : matrix.detach().contiguous()) {}

  int64_t stride() const { return held_.stride(0); }
  float* at(int64_t row, int64_t column = 0) const { return floats(held_) + row * stride() + column; }
  cpu::View view(int64_t row, int64_t column = 0) const { return {at(row, column), stride()}; }
  const Tensor& tensor() const { return held_; }

 private:
  Tensor held_;
};

/// One head of one block, and where its weights are kept.
struct Task {
  Block block;
  int64_t head;
  int64_t offset;
};

void drop_weights(const float* weights, float* dropped, const Task& task, const AttentionOptions& options) {
  const auto [asking, asked] = task.block;
  cpu::run(Drop{asked.size(), weights, dropped, &options.row_keys.values()[asking.begin],
                options.dropout.at(task.head).mask()},
           asking.size());
}

}  // namespace

Tensor plain::block_scores(const Tensor& queries, const Tensor& keys, const Blocks& blocks, int64_t width) {
  const Padding asking = padded(blocks, &Block::queries);
  const Padding asked = padded(blocks, &Block::keys, width);
  return asking.unpad(
      asking.pad(queries).bmm(asked.pad(keys).mT()).masked_fill(asked.is_padding().unsqueeze(1), kMasked));
}

Tensor plain::block_mix(const Tensor& weights, const Tensor& values, const Blocks& blocks) {
  const Padding asking = padded(blocks, &Block::queries);
  const Padding asked = padded(blocks, &Block::keys, weights.size(1));
  return asking.unpad(
      asking.pad(weights).masked_fill(asked.is_padding().unsqueeze(1), 0).bmm(asked.pad(values)));
}

Tensor plain::attend(const Tensor& queries, const Tensor& keys, const Tensor& values, const Blocks& blocks,
                     const AttentionOptions& options) {
  const Padding asking = padded(blocks, &Block::queries);
  const Padding asked = padded(blocks, &Block::keys);
  const auto by_head = [&](const Tensor& slots) {
    return slots.unflatten(2, {options.heads, -1}).transpose(1, 2);
  };
  const Tensor scores = by_head(asking.pad(queries)).matmul(by_head(asked.pad(keys)).mT()) * options.scale;
  Tensor weights = scores.masked_fill(asked.is_padding().view({-1, 1, 1, asked.width()}), kMasked).softmax(3);
  if (options.dropout.active()) {
    std::vector<Tensor> masks(options.heads);
    for (int64_t head = 0; head < options.heads; ++head) {
      masks[head] =
          dropout_mask(asking.pad(options.row_keys.tensor()), asked.width(), options.dropout.at(head));
    }
    weights = weights * at::stack(masks, 1);
  }
  return asking.unpad(weights.matmul(by_head(asked.pad(values))).transpose(1, 2).flatten(2));
}

Tensor block_scores(const Tensor& queries, const Tensor& keys, const Blocks& blocks, int64_t width) {
  if (!tuned_for_cpu()) return plain::block_scores(queries, keys, blocks, width);
  const Strided q(queries);
  const Strided k(keys);
  const int64_t depth = queries.size(1);
  const Strided scores(zeros({queries.size(0), width}));
  cpu::parallel_for_each(blocks, [&](const Block& block) {
    const auto [asking, asked] = block;
    cpu::add_matmul(q.view(asking.begin), k.view(asked.begin).transposed(),
                    {asking.size(), depth, asked.size()}, {scores.at(asking.begin), width});
    for (int64_t row = asking.begin; row < asking.end; ++row)
      std::fill(scores.at(row, asked.size()), scores.at(row, width), kMasked);
  });
  return record(scores.tensor(), {queries, keys}, {}, [=](const Tensor& gradient) {
    const Strided to_scores(gradient);
    const Strided to_q(zeros(q.tensor().sizes()));
    const Strided to_k(zeros(k.tensor().sizes()));
    cpu::parallel_for_each(blocks, [&](const Block& block) {
      const auto [asking, asked] = block;
      const cpu::View own = to_scores.view(asking.begin);
      cpu::add_matmul(own, k.view(asked.begin), {asking.size(), asked.size(), depth},
                      {to_q.at(asking.begin), depth});
      cpu::add_matmul(own.transposed(), q.view(asking.begin), {asked.size(), asking.size(), depth},
                      {to_k.at(asked.begin), depth});
    });
    return std::vector{to_q.tensor(), to_k.tensor()};
  });
}

Tensor block_mix(const Tensor& weights, const Tensor& values, const Blocks& blocks) {
  if (!tuned_for_cpu()) return plain::block_mix(weights, values, blocks);
  const Strided w(weights);
  const Strided v(values);
  const int64_t depth = values.size(1);
  const Strided mixed(zeros({weights.size(0), depth}));
  cpu::parallel_for_each(blocks, [&](const Block& block) {
    const auto [asking, asked] = block;
    cpu::add_matmul(w.view(asking.begin), v.view(asked.begin), {asking.size(), asked.size(), depth},
                    {mixed.at(asking.begin), depth});
  });
  return record(mixed.tensor(), {weights, values}, {}, [=](const Tensor& gradient) {
    const Strided to_mixed(gradient);
    const Strided to_w(zeros(w.tensor().sizes()));
    const Strided to_v(zeros(v.tensor().sizes()));
    cpu::parallel_for_each(blocks, [&](const Block& block) {
      const auto [asking, asked] = block;
      const cpu::View own = to_mixed.view(asking.begin);
      cpu::add_matmul(own, v.view(asked.begin).transposed(), {asking.size(), depth, asked.size()},
                      {to_w.at(asking.begin), to_w.stride()});
      cpu::add_matmul(w.view(asking.begin).transposed(), own, {asked.size(), asking.size(), depth},
                      {to_v.at(asked.begin), depth});
    });
    return std::vector{to_w.tensor(), to_v.tensor()};
  });
}

Tensor attend(const Tensor& queries, const Tensor& keys, const Tensor& values, const Blocks& blocks,
              const AttentionOptions& options) {
  if (!tuned_for_cpu()) return plain::attend(queries, keys, values, blocks, options);
  std::vector<Task> tasks;
  int64_t total = 0;
  for (const Block& block : blocks) {
    for (int64_t head = 0; head < options.heads; ++head) {
      tasks.push_back({block, head, total});
      total += int64_t{block.queries.size()} * block.keys.size();
    }
  }
  const Strided q(queries);
  const Strided k(keys);
  const Strided v(values);
  const int64_t depth = queries.size(1) / options.heads;
  const int64_t width = values.size(1) / options.heads;
  const Tensor weights = zeros({total});
  const Tensor dropped = options.dropout.active() ? empty({total}) : weights;
  const Strided read(zeros({queries.size(0), values.size(1)}));

  cpu::parallel_for_each(tasks, [&](const Task& task) {
    const auto [asking, asked] = task.block;
    float* own = floats(weights) + task.offset;
    cpu::add_matmul(q.view(asking.begin, task.head * depth),
                    k.view(asked.begin, task.head * depth).transposed(), {asking.size(), depth, asked.size()},
                    {own, asked.size()});
    cpu::softmax(own, asking.size(), asked.size(), options.scale);
    if (options.dropout.active()) drop_weights(own, floats(dropped) + task.offset, task, options);
    cpu::add_matmul({floats(dropped) + task.offset, asked.size()}, v.view(asked.begin, task.head * width),
                    {asking.size(), asked.size(), width},
                    {read.at(asking.begin, task.head * width), read.stride()});
  });

  const bool keys_are_values = keys.is_same(values);
  return record(read.tensor(), {queries, keys, values}, {}, [=](const Tensor& gradient) {
    const Strided to_read(gradient);
    const Strided to_q(zeros(q.tensor().sizes()));
    const Strided to_k(zeros(k.tensor().sizes()));
    const Strided to_v = keys_are_values ? to_k : Strided(zeros(v.tensor().sizes()));
    cpu::parallel_for_each(tasks, [&](const Task& task) {
      const auto [asking, asked] = task.block;
      const cpu::View own = to_read.view(asking.begin, task.head * width);
      cpu::add_matmul({floats(dropped) + task.offset, 1, asked.size()}, own,
                      {asked.size(), asking.size(), width},
                      {to_v.at(asked.begin, task.head * width), to_v.stride()});

      std::vector<float> to_scores(int64_t{asking.size()} * asked.size());
      cpu::add_matmul(own, v.view(asked.begin, task.head * width).transposed(),
                      {asking.size(), width, asked.size()}, {to_scores.data(), asked.size()});
      if (options.dropout.active()) drop_weights(to_scores.data(), to_scores.data(), task, options);
      cpu::softmax_backward(floats(weights) + task.offset, to_scores.data(), asking.size(), asked.size(),
                            options.scale);

      const cpu::View scores{to_scores.data(), asked.size()};
      cpu::add_matmul(scores, k.view(asked.begin, task.head * depth), {asking.size(), asked.size(), depth},
                      {to_q.at(asking.begin, task.head * depth), to_q.stride()});
      cpu::add_matmul(scores.transposed(), q.view(asking.begin, task.head * depth),
                      {asked.size(), asking.size(), depth},
                      {to_k.at(asked.begin, task.head * depth), to_k.stride()});
    });
    return std::vector{to_q.tensor(), to_k.tensor(), keys_are_values ? Tensor() : to_v.tensor()};
  });
}

}  // namespace polymath::ops
