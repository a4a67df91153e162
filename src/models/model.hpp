#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "corpus/attribution.hpp"
#include "ops/parameter.hpp"
#include "sharding/dataset.hpp"

// All that the trainer and the search know of a model.
namespace polymath {

/// Samples in the form that one model computes on.
struct Batch {
  Batch() = default;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch() = default;

  std::vector<Sample> samples;
  int64_t targets = 0;               ///< words to predict, end marks included
  int64_t unknown_targets = 0;       ///< those scored as <unk>
  int64_t unreachable_entities = 0;  ///< gold entities that the input does not spell, and so carry no loss
};

/// A batch for answering is made without a look at the gold responses.
enum class Purpose : uint8_t { kScoring, kAnswering };

/// Two unseen names can look exactly alike to a model, and rounding, which varies with the batch, must not
/// choose between them. So log-probabilities this close are a tie, which the earlier wins.
inline constexpr double kTie = 1e-4;

inline bool is_clearly_likelier(double probability, double other) { return probability > other * (1 + kTie); }

/// The hypotheses of a search, one in each row. At first row i is sample i, with nothing said.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// Makes row i the earlier row `parents[i]` followed by `words[i]`, which is kBegin at first. Returns the
  /// log-probability of each next word, [rows, words]; the first words are the special ones.
  virtual Tensor advance(const std::vector<int64_t>& parents, const std::vector<int64_t>& words) = 0;

  /// What choosing `word` next in `row` would say.
  virtual Said say(int64_t row, int64_t word) const = 0;

  /// Of the next word of `row`.
  virtual Gates gates(int64_t row) const = 0;
};

class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  ParameterSet& parameters() { return parameters_; }

  /// Gives a new run whatever start it has beyond random weights.
  virtual void pretrain(const Dataset& /*train*/, std::span<const int64_t> /*samples*/, uint64_t /*seed*/) {}

  /// A sample's work, in any unit.
  virtual double cost(const SampleEntry& sample) const = 0;

  /// Runs on the reader's thread, ahead of the step. There is at least one sample.
  virtual std::unique_ptr<Batch> collate(std::vector<Sample> samples, Purpose purpose) const = 0;

  /// Of each target, sample by sample. Without a key there is no dropout.
  virtual Tensor log_probabilities(const Batch& batch, std::optional<uint64_t> dropout_key) const = 0;

  /// The batch must outlive the decoder.
  virtual std::unique_ptr<Decoder> start_decoding(const Batch& batch) const = 0;

  /// Of a batch of one sample, made for scoring.
  virtual std::vector<HeatMap> heat_maps(const Batch& /*batch*/) const { return {}; }

 protected:
  ParameterSet parameters_;
};

}  // namespace polymath
