#pragma once

#include <vector>

#include "models/kokhan/graph.hpp"
#include "models/word_model.hpp"
#include "ops/edges.hpp"

namespace polymath::kokhan {

/// The samples' graphs as one. A history word that spells no value has no edge and cannot be pointed at, so
/// it is left out. The nodes are the other history words, then those of each table function in turn.
struct KokHanBatch final : Batch {
  std::vector<Graph> graphs;
  std::vector<std::vector<int32_t>> node_numbers;  ///< of each graph's nodes in the batch; -1 if left out

  struct History {
    std::vector<Span> spans;
    Ids symbols;  ///< [words, 4]
    Ids row_keys;
    Timeline forward, backward;
    Ids node_words;  ///< those that are nodes
  } history;

  struct Tables {
    Ids symbols;  ///< [nodes, 3]
    Ids row_keys;
    std::vector<int32_t> functions;  ///< those in use
    std::vector<int64_t> sizes;      ///< the nodes of each
  } tables;

  Ids node_keys;
  std::vector<EdgeList> edges;  ///< for each of a layer's attentions

  /// The nodes that spell a value, sample by sample.
  struct Candidates {
    std::vector<Span> spans;
    Ids nodes;
    std::vector<const Graph::Node*> details;
    int64_t longest = 0;
  } candidates;

  Targets sketch;
  struct Entities {
    Ids rows;  ///< of the sketch's tags
    Blocks blocks;
    Ids is_wrong;  ///< [tags, longest]: whether a candidate fails to spell the gold entity
  } entities;
};

}  // namespace polymath::kokhan
