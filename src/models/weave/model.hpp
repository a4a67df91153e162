#pragma once

#include <deque>

#include "models/weave/network.hpp"
#include "models/word_model.hpp"

namespace polymath::weave {

/// One model for triples, texts, infoboxes and tables. docs/weave.md describes it.
class Weave final : public WordModel {
 public:
  Weave(const Config& config, const Lexicon& lexicon);

  Meaning meaning_of(const Parameter& parameter) const override;
  double cost(const IndexEntry& sample) const override;
  std::unique_ptr<Batch> collate(std::vector<Context> contexts) const override;
  void add_targets(Batch& batch, std::span<const Response> responses) const override;
  Tensor log_probabilities(const Batch& batch, std::optional<uint64_t> dropout_key) const override;
  std::unique_ptr<Decoder> start_decoding(const Batch& batch) const override;
  std::vector<HeatMap> heat_maps(const Sample& sample) const override;

 private:
  class Search;

  Config config_;
  Symbols symbols_;
  std::deque<Network> members_;
};

}  // namespace polymath::weave
