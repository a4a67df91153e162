#pragma once

#include <boost/core/noncopyable.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ops/parameter.hpp"
#include "pretrained/base_record.hpp"
#include "samples/dataset.hpp"
#include "samples/explanation.hpp"

// The interface between a model and the trainer and search.
namespace polymath {

/// Contexts in the form that one model computes on, and their targets once those are added.
struct Batch : boost::noncopyable {
  virtual ~Batch() = default;

  std::vector<Context> contexts;
  int64_t targets = 0;               ///< tokens to predict, end marks included
  int64_t unknown_targets = 0;       ///< those scored as <unk>
  int64_t unreachable_entities = 0;  ///< gold entities that the input does not spell, and so carry no loss
};

using MicroBatches = std::vector<std::unique_ptr<Batch>>;

/// Two unseen names can look exactly alike to a model, and rounding, which varies with the batch, must not
/// choose between them. So log-probabilities this close are a tie, which the earlier wins.
inline constexpr double kTie = 1e-4;

inline bool is_clearly_likelier(double probability, double other) { return probability > other * (1 + kTie); }

/// The ids that a search treats specially.
struct SpecialTokens {
  int64_t start = 0;            ///< the first input
  std::vector<int64_t> stop;    ///< any of them ends an answer
  std::vector<int64_t> banned;  ///< never chosen
  std::optional<int64_t> unknown;
};

/// The hypotheses of a search, one in each row. At first row i is the batch's context i, with no token yet.
class Decoder : boost::noncopyable {
 public:
  virtual ~Decoder() = default;

  virtual SpecialTokens special_tokens() const = 0;

  /// Row i becomes the earlier row `parents[i]` plus `ids[i]`. Returns log-probabilities: [rows, ids].
  virtual Tensor advance(const std::vector<int64_t>& parents, const std::vector<int64_t>& ids) = 0;

  /// What choosing `id` next in `row` would give.
  virtual OutputToken token(int64_t row, int64_t id) const = 0;

  /// Turns the tokens of an answer that ends in `row` into the pack's words, if they are not those already.
  virtual void finish(int64_t /*row*/, std::vector<OutputToken>& /*tokens*/) {}

  /// How the next token's probability in `row` splits among its origins, if the model has such gates.
  virtual std::optional<Gates> gates(int64_t /*row*/) const { return std::nullopt; }
};

/// What a parameter stands for, in terms that do not depend on a pack's lexicon.
struct Meaning {
  std::string name;
  std::vector<std::string> rows;  ///< a distinct name for each, if they follow the lexicon
};

class Model : boost::noncopyable {
 public:
  virtual ~Model() = default;

  ParameterSet& parameters() { return parameters_; }
  const ParameterSet& parameters() const { return parameters_; }

  virtual Meaning meaning_of(const Parameter& parameter) const { return {parameter.name()}; }
  virtual BaseRecord base_record() const { return {}; }
  /// Whether it trains on its pack's drills, and answers by lookups.
  virtual bool writes_lookups() const { return false; }
  /// What its contexts must hold. One that reads earlier retrievals trains on a stretch's samples together.
  virtual Retrievals retrievals() const { return Retrievals::kLast; }

  /// Initializes any weights of a new run that are not random, such as pretrained embeddings.
  virtual void pretrain(const Dataset& /*train*/, std::span<const int64_t> /*samples*/, uint64_t /*seed*/) {}

  // These run on the reader's thread, ahead of the step. A batch has at least one context.
  /// The work of samples that are trained on together, in any unit.
  virtual double cost_of(const Dataset& dataset, std::span<const int64_t> group) const = 0;
  virtual std::unique_ptr<Batch> collate(std::vector<Context> contexts) const = 0;
  virtual void add_targets(Batch& batch, std::span<const Response> responses) const = 0;
  std::unique_ptr<Batch> collate_with_targets(std::vector<Sample> samples) const {
    std::vector<Context> contexts;
    std::vector<Response> responses;
    for (auto& [context, response] : samples) {
      contexts.push_back(std::move(context));
      responses.push_back(std::move(response));
    }
    auto batch = collate(std::move(contexts));
    add_targets(*batch, responses);
    return batch;
  }
  /// A rank's part of a step, with its targets, in batches that are each computed at once.
  virtual MicroBatches cut_for_training(std::vector<Sample> samples, int64_t most_samples) const = 0;

  /// One for each target, sample by sample: [targets]. Without a key there is no dropout.
  virtual Tensor log_probabilities(const Batch& batch, std::optional<uint64_t> dropout_key) const = 0;

  /// The batch must outlive the decoder.
  virtual std::unique_ptr<Decoder> start_decoding(const Batch& batch) const = 0;
  virtual Detokenized detokenize(std::span<const OutputToken> tokens, const Context& context) const = 0;

  /// Attention maps, with teacher forcing on the gold response.
  virtual std::vector<HeatMap> heat_maps(const Sample& /*sample*/) const { return {}; }

 protected:
  ParameterSet parameters_;
};

}  // namespace polymath
