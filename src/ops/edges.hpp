#pragma once

#include <vector>

#include "ops/ragged.hpp"

namespace polymath {

struct Edge {
  int32_t source;
  int32_t target;
  auto operator<=>(const Edge&) const = default;
};

/// The edges of one type, sorted by target, over just the nodes that have one.
struct EdgeList {
  EdgeList(const std::vector<Edge>& edges, int64_t all_nodes);

  Subset nodes;
  Ids sources;  ///< numbered within `nodes`, as are the targets
  Ids targets;
  Ids starts;  ///< of each node's incoming edges, and then their end
};

namespace ops {

/// For each node and head, the sum of its neighbours' messages under softmax(LeakyReLU(sent + received)).
/// `messages` is [nodes, width]; `scores` is [nodes, 2 heads], what a node sends and then what it receives.
Tensor attend_along_edges(const Tensor& messages, const Tensor& scores, const EdgeList& edges);

namespace plain {
/// The softmax alone, [edges, heads].
Tensor edge_weights(const Tensor& scores, const EdgeList& edges);
Tensor attend_along_edges(const Tensor& messages, const Tensor& scores, const EdgeList& edges);
}  // namespace plain

}  // namespace ops
}  // namespace polymath
