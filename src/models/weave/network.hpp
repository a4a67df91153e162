#pragma once

#include <string>

#include "models/layers.hpp"
#include "models/weave/batch.hpp"

namespace polymath::weave {

/// The two rates of one step of training.
struct Noise {
  Dropout units;
  Dropout values;
};

/// One member of Weave: an encoder of scenes and a decoder that points into them.
class Network {
 public:
  struct Memory {
    Tensor entries;
    Tensor first_states;
    /// What the graph's two attentions compared, for the heat maps.
    Tensor cell_queries, cells, token_queries, tokens;
  };
  struct Outlook {
    Tensor routes;  ///< [steps, width + 1]: the log-probability of copying each entry, and then of generating
    Tensor readout;  ///< from which a word is generated
  };

  Network(ParameterSet& parameters, const std::string& name, const Symbols& symbols, const Recipe& recipe);

  Memory encode(const WeaveBatch& batch, const Noise& noise) const;
  /// At each position of the gold responses.
  Outlook follow_gold(const WeaveBatch& batch, const Memory& memory, const Noise& noise) const;
  /// Of each target.
  Tensor log_probabilities(const WeaveBatch& batch, const Noise& noise) const;

  /// Moves `states` on by one step each.
  Outlook advance(Tensor& states, const Steps& steps, const Memory& memory) const;
  Tensor vocabulary_logits(const Tensor& readout) const;

 private:
  Tensor embed(const Items& items, const Noise& noise, std::string_view site) const;
  Tensor encode_cells(const WeaveBatch& batch, const Tensor& summaries, Memory& memory,
                      const Noise& noise) const;
  Tensor decoder_inputs(const Steps& steps, const Memory& memory, const Noise& noise) const;
  Outlook look(const Tensor& states, const Steps& steps, const Memory& memory, const Noise& noise) const;
  Tensor score_entries(const Tensor& query, const Steps& steps, const Memory& memory) const;

  const Recipe& recipe_;
  int64_t hidden_;
  Embedding words_, symbols_;
  Gru ahead_, back_;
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
