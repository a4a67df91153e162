#pragma once

#include <functional>
#include <vector>

#include "models/model.hpp"
#include "ops/ragged.hpp"
#include "samples/detokenizer.hpp"

namespace polymath {

/// A model whose tokens are the pack's words.
class WordModel : public Model {
 public:
  explicit WordModel(Lexicon lexicon) : lexicon_(std::move(lexicon)) {}

  /// A sample's work, in any unit.
  virtual double cost(const IndexEntry& sample) const = 0;
  double cost_of(const Dataset& dataset, std::span<const int64_t> group) const final {
    return cost(dataset.entries()[group.front()]);
  }
  MicroBatches cut_for_training(std::vector<Sample> samples, int64_t most_samples) const final;

  Detokenized detokenize(std::span<const OutputToken> tokens, const Context& context) const final {
    return detokenize_words(tokens, context, lexicon_);
  }

 protected:
  Lexicon lexicon_;
};

/// Names the rows of a table that follows the lexicon, for `Model::meaning_of`.
struct RowNames {
  RowNames& add(std::string_view kind, const Vocabulary& vocabulary);
  /// Rows that every lexicon has.
  RowNames& add(std::string_view kind, int64_t count);

  std::vector<std::string> all;
};

/// Its decoder, whose first ids are a Vocabulary's.
class WordDecoder : public Decoder {
 public:
  SpecialTokens special_tokens() const final {
    return {.start = kBegin, .stop = {kEnd}, .banned = {kPad, kBegin}, .unknown = kUnknown};
  }
};

/// The gold responses of a batch, a row for each word that a decoder is to predict.
struct Targets {
  std::vector<Span> spans;  ///< of each sample
  Ids samples;              ///< of each row
  Ids words;
  Ids inputs;  ///< kBegin, then each earlier target's `next_input`
  Ids row_keys;
  Timeline timeline;
};

/// Ids in the model's own numbering.
struct TargetIds {
  int64_t word;
  int64_t next_input;
};

/// Also counts the batch's targets. Adds the end mark, unless a response is cut at `most_words`.
Targets make_targets(Batch& batch, std::span<const Response> responses, int64_t most_words,
                     const std::function<TargetIds(int64_t sample, const Response::Token&)>& encode);

}  // namespace polymath
