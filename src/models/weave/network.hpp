#pragma once

#include <string>

#include "models/layers.hpp"
#include "models/weave/batch.hpp"

namespace polymath::weave {

/// The two rates of one step of training.
struct Dropouts {
  Dropout units;
  Dropout values;
};

/// One member of Weave: an encoder, and a decoder that points into its entries.
class Network {
 public:
  struct Memory {
    Tensor entries;       ///< [entries of all samples, hidden]
    Tensor first_states;  ///< [samples, hidden]
    /// What the graph's two attentions compared, for the heat maps.
    Tensor cell_queries, cells, token_queries, tokens;
  };
  struct DecoderOutput {
    Tensor routes;  ///< [steps, width + 1]: the log-probability of copying each entry, and then of generating
    Tensor readout;  ///< [steps, hidden], from which a word is generated
  };

  Network(ParameterSet& parameters, const std::string& name, const Symbols& symbols, const Config& config);

  Memory encode(const WeaveBatch& batch, const Dropouts& dropouts) const;
  /// At each position of the gold responses.
  DecoderOutput teacher_force(const WeaveBatch& batch, const Memory& memory, const Dropouts& dropouts) const;
  /// Of each target.
  Tensor log_probabilities(const WeaveBatch& batch, const Dropouts& dropouts) const;

  /// Moves `states` on by one step each.
  DecoderOutput advance(Tensor& states, const Steps& steps, const Memory& memory) const;
  Tensor vocabulary_logits(const Tensor& readout) const;

 private:
  Tensor embed(const Items& items, const Dropouts& dropouts, std::string_view site) const;
  Tensor encode_cells(const WeaveBatch& batch, const Tensor& summaries, Memory& memory,
                      const Dropouts& dropouts) const;
  Tensor decoder_inputs(const Steps& steps, const Memory& memory, const Dropouts& dropouts) const;
  DecoderOutput attend(const Tensor& states, const Steps& steps, const Memory& memory,
                       const Dropouts& dropouts) const;
  Tensor score_entries(const Tensor& query, const Steps& steps, const Memory& memory) const;

  const Config& config_;
  int64_t hidden_;
  Embedding words_, symbols_;
  Gru forward_gru_, backward_gru_;
  LayerNorm token_norm_;
  Linear summary_;

  Linear mention_, comparison_, question_;
  Linear cell_in_;
  Linear cell_query_, from_cells_, token_query_, from_tokens_;
  LayerNorm row_norm_;
  Linear row_in_, row_out_;
  Linear cell_out_;
  LayerNorm cell_norm_;

  Linear last_source_;
  Gru decoder_;
  Linear history_query_, from_history_;
  Linear reader_, readout_in_, readout_out_;
  LayerNorm readout_norm_;
  Linear pointer_;
  Parameter* word_bias_;
};

}  // namespace polymath::weave
