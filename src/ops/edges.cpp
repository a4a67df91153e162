#include "ops/edges.hpp"

#include <ATen/ops/leaky_relu.h>

#include <numeric>

#include "ops/cpu/kernels.hpp"
#include "ops/parameter.hpp"

namespace polymath {

EdgeList::EdgeList(const std::vector<Edge>& edges, int64_t all_nodes) {
  std::vector<int64_t> number(all_nodes, -1);
  for (const Edge& edge : edges) number[edge.source] = number[edge.target] = 0;
  std::vector<int64_t> members;
  for (int64_t node = 0; node < all_nodes; ++node) {
    if (number[node] < 0) continue;
    number[node] = std::ssize(members);
    members.push_back(node);
  }

  std::vector<int64_t> next(members.size() + 1);
  for (const Edge& edge : edges) ++next[number[edge.target] + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  starts = Ids(next);
  std::vector<int64_t> from(edges.size());
  std::vector<int64_t> to(edges.size());
  for (const Edge& edge : edges) {
    const int64_t place = next[number[edge.target]]++;
    from[place] = number[edge.source];
    to[place] = number[edge.target];
  }
  nodes = Subset(members, all_nodes);
  sources = Ids(from);
  targets = Ids(to);
}

Tensor ops::plain::edge_weights(const Tensor& scores, const EdgeList& edges) {
  const Tensor& source = edges.sources.tensor();
  const Tensor& target = edges.targets.tensor();
  const std::vector<Tensor> halves = scores.chunk(2, 1);
  const Tensor raw =
      at::leaky_relu(halves[0].index_select(0, source) + halves[1].index_select(0, target), cpu::kLeak);
  const Tensor none = zeros(halves[0].sizes());
  const Tensor peak = none.scatter_reduce(0, target.unsqueeze(1).expand_as(raw), raw.detach(), "amax",
                                          /*include_self=*/false);
  const Tensor powers = (raw - peak.index_select(0, target)).exp();
  return powers / none.index_add(0, target, powers).index_select(0, target);
}

Tensor ops::plain::attend_along_edges(const Tensor& messages, const Tensor& scores, const EdgeList& edges) {
  const Tensor weights = edge_weights(scores, edges);
  const Tensor by_head = messages.unflatten(1, {weights.size(1), -1});
  return zeros(by_head.sizes())
      .index_add(0, edges.targets.tensor(),
                 weights.unsqueeze(2) * by_head.index_select(0, edges.sources.tensor()))
      .flatten(1);
}

Tensor ops::attend_along_edges(const Tensor& messages, const Tensor& scores, const EdgeList& edges) {
  if (!tuned_for_cpu()) return plain::attend_along_edges(messages, scores, edges);
  const Tensor dense_messages = messages.detach().contiguous();
  const Tensor dense_scores = scores.detach().contiguous();
  const int64_t heads = scores.size(1) / 2;
  const Tensor weights = empty({edges.sources.size(), heads});
  const auto view = [=] {
    return cpu::EdgeAttention{
        edges.starts.values(),  edges.sources.values(), heads,          dense_messages.size(1) / heads,
        floats(dense_messages), floats(dense_scores),   floats(weights)};
  };
  const Tensor sums = zeros(messages.sizes());
  cpu::edges_forward(view(), floats(sums));
  return record(sums, {messages, scores}, {}, [=](const Tensor& gradient) {
    const Tensor grad_messages = zeros(dense_messages.sizes());
    const Tensor grad_scores = zeros(dense_scores.sizes());
    cpu::edges_backward(view(), floats(gradient), floats(grad_messages), floats(grad_scores));
    return std::vector{grad_messages, grad_scores};
  });
}

}  // namespace polymath
