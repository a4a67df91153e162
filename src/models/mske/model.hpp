#pragma once

#include <memory>
#include <vector>

#include "models/mske/reader.hpp"
#include "models/mske/sources.hpp"
#include "models/word_model.hpp"

namespace polymath::mske {

/// A batch after the encoders.
struct Memory {
  std::vector<Reference> references;
  Tensor last;        ///< [samples, hidden]
  Tensor read_gates;  ///< [samples, references read]: log relevance, or kMasked for a missing source
  Tensor copy_gates;  ///< [samples, 1 + references copied]: likewise, after a zero for the vocabulary
};

/// One reference's share in the next word, for the rows whose sample has it.
struct CopyRoute {
  const Entries* entries;
  int64_t gate;  ///< its column among the mode gates
  Subset subset;
  Tensor log_weights;  ///< [subset, longest]
  Tensor columns;      ///< likewise
};

/// MSKE-Dialog (Wu et al., 2021). Equation numbers are the paper's; docs/mske.md lists our departures.
class MskeDialog final : public WordModel {
 public:
  MskeDialog(Config config, Lexicon lexicon);

  void pretrain(const Dataset& train, std::span<const int64_t> samples, uint64_t seed) override;
  Meaning meaning_of(const Parameter& parameter) const override;
  double cost(const IndexEntry& sample) const override;
  std::unique_ptr<Batch> collate(std::vector<Context> contexts) const override;
  void add_targets(Batch& batch, std::span<const Response> responses) const override;
  Tensor log_probabilities(const Batch& batch, std::optional<uint64_t> dropout_key) const override;
  std::unique_ptr<Decoder> start_decoding(const Batch& batch) const override;
  std::vector<HeatMap> heat_maps(const Sample& sample) const override;

 private:
  class Search;

  Memory encode(const MskeBatch& batch, const Dropout& dropout) const;
  /// One step for rows of the given samples. Returns the new state and the readout.
  std::pair<Tensor, Tensor> step(const Memory& memory, std::span<const int64_t> samples,
                                 const Tensor& read_gates, const Tensor& state, const Tensor& word) const;
  std::pair<Tensor, Tensor> select_and_update(const std::vector<Tensor>& each, const Tensor& read_gates,
                                              const Tensor& state, const Tensor& word) const;
  /// The state and the readout for each target: [targets, hidden + readout].
  Tensor run(const Memory& memory, const Timeline& timeline, const Tensor& inputs) const;
  Tensor run_padded(const Memory& memory, const Targets& gold, const Tensor& inputs) const;
  /// Equations 17 and 18, as logarithms that are already normalized as in 16.
  Tensor mode_gates(const Memory& memory, const Ids& samples, const Tensor& query) const;
  std::vector<CopyRoute> copy_routes(const Memory& memory, const Ids& samples, const Tensor& query) const;

  Config config_;
  Embedding words_;
  DialogueEncoder dialogue_;
  std::vector<std::unique_ptr<Source>> sources_;
  std::vector<Reader> readers_;  ///< the dialogue's, then one for each source
  Linear relevance_query_, selection_;
  Gru cell_;
  Linear mode_, generator_in_, generator_out_;
  mutable ops::Graphed loop_;
};

}  // namespace polymath::mske
