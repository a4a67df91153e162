#pragma once

#include "models/lm/grammar.hpp"
#include "models/lm/network.hpp"
#include "models/lm/prompter.hpp"
#include "models/model.hpp"
#include "samples/lexicon.hpp"

namespace polymath::lm {

struct LmBatch final : Batch {
  /// Of the context that was added last.
  void add_prompt(Prompt prompt);
  void add_target(size_t sample, const Target& target);

  TokenTree tree;
  std::vector<int64_t> prompt_ends;  ///< nodes
  std::vector<References> references;
  std::vector<int64_t> predicting;  ///< for each target, the node before it
  std::vector<int64_t> target_ids;
};

/// A pretrained decoder that reads knowledge as text and states facts by reference. docs/lm.md describes it.
class LanguageModel final : public Model {
 public:
  LanguageModel(Config config, Lexicon lexicon, const BaseRecord& recorded);

  const Config& config() const { return config_; }
  const BaseModel& base() const { return base_; }
  const Network& network() const { return network_; }
  const Prompter& prompter() const { return prompter_; }

  BaseRecord base_record() const override { return base_.record(); }
  bool writes_lookups() const override { return config_.lookups && !lexicon_.language.empty(); }
  Retrievals retrievals() const override { return Retrievals::kEarlierToo; }
  void pretrain(const Dataset& train, std::span<const int64_t> samples, uint64_t seed) override;
  double cost_of(const Dataset& dataset, std::span<const int64_t> group) const override;
  std::unique_ptr<Batch> collate(std::vector<Context> contexts) const override;
  void add_targets(Batch& batch, std::span<const Response> responses) const override;
  MicroBatches cut_for_training(std::vector<Sample> samples, int64_t most_samples) const override;
  Tensor log_probabilities(const Batch& batch, std::optional<uint64_t> dropout_key) const override;
  std::unique_ptr<Decoder> start_decoding(const Batch& batch) const override;
  Detokenized detokenize(std::span<const OutputToken> tokens, const Context& context) const override;

 private:
  class Search;

  Config config_;
  Lexicon lexicon_;
  BaseModel base_;
  Prompter prompter_;
  Grammar grammar_;
  Network network_;
};

}  // namespace polymath::lm
