#pragma once

#include <vector>

#include "models/kokhan/batch.hpp"
#include "models/kokhan/config.hpp"
#include "models/layers.hpp"
#include "models/word_model.hpp"

namespace polymath::kokhan {

/// KoK-HAN (Qin et al., 2023). Equation numbers are the paper's; docs/kokhan.md says where we depart from it.
class KokHan final : public WordModel {
 public:
  KokHan(const Config& config, const Lexicon& lexicon);

  Meaning meaning_of(const Parameter& parameter) const override;
  double cost(const IndexEntry& sample) const override;
  std::unique_ptr<Batch> collate(std::vector<Context> contexts) const override;
  void add_targets(Batch& batch, std::span<const Response> responses) const override;
  Tensor log_probabilities(const Batch& batch, std::optional<uint64_t> dropout_key) const override;
  std::unique_ptr<Decoder> start_decoding(const Batch& batch) const override;
  std::vector<HeatMap> heat_maps(const Sample& sample) const override;

 private:
  class Search;

  /// One edge type's term of equation 5.
  struct EdgeAttention {
    Linear message, score, out;
  };
  struct Memory {
    Tensor candidates;   ///< [candidates, hidden] after the graph; undefined if the batch has none
    Tensor first_state;  ///< [samples, hidden]
    std::vector<Tensor> edge_scores;  ///< of the last layer's attentions; undefined for one with no edge
  };

  Memory encode(const KokHanBatch& batch, const Dropout& dropout) const;
  std::vector<Tensor> encode_tables(const KokHanBatch::Tables& tables, const Dropout& dropout) const;
  Tensor pass_messages(Tensor nodes, const KokHanBatch& batch, const Dropout& dropout,
                       std::vector<Tensor>& scores) const;

  Config config_;
  Symbols symbols_;
  std::vector<std::vector<EdgeType>> edge_groups_;  ///< the types of each attention in a layer
  Embedding embedding_;
  Gru forward_gru_, backward_gru_;
  Linear self_attention_, history_out_, summary_, history_node_;
  std::vector<Linear> table_nodes_;
  std::vector<std::vector<EdgeAttention>> layers_;
  Gru decoder_;
  Linear generator_;
};

}  // namespace polymath::kokhan
