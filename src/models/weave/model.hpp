#pragma once

#include <deque>

#include "models/weave/network.hpp"

namespace polymath::weave {

/// One model for triples, texts, infoboxes and tables. docs/weave.md describes it.
class Weave final : public Model {
 public:
  Weave(Recipe recipe, const Lexicon& lexicon);

  double cost(const SampleEntry& sample) const override;
  std::unique_ptr<Batch> collate(std::vector<Sample> samples, Purpose purpose) const override;
  Tensor log_probabilities(const Batch& batch, std::optional<uint64_t> dropout_key) const override;
  std::unique_ptr<Decoder> start_decoding(const Batch& batch) const override;
  std::vector<HeatMap> heat_maps(const Batch& batch) const override;

 private:
  class Search;

  Recipe recipe_;
  Symbols symbols_;
  std::deque<Network> members_;
};

}  // namespace polymath::weave
