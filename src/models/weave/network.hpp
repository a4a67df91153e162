#pragma once

#include <string>

#include "models/layers.hpp"
#include "models/weave/batch.hpp"

namespace polymath::weave {

/// One training step's dropout of hidden units, and of values' word embeddings.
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

  Network(ParameterSet& parameters, std::string name, const Symbols& symbols, const Config& config);

  Memory encode(const WeaveBatch& batch, const Dropouts& dropouts) const;
  /// At each position of the gold responses.
  DecoderOutput teacher_force(const WeaveBatch& batch, const Memory& memory, const Dropouts& dropouts) const;
  /// [targets].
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

  ParameterSet& parameters_;
  std::string name_;  ///< the prefix of its parameters' names
  const Config& config_;
  int64_t hidden_ = config_.hidden;
  Embedding words_, symbols_;

  // Token encoder.
  Gru forward_gru_{parameters_, name_ + "ahead", "", hidden_, hidden_ / 2};
  Gru backward_gru_{parameters_, name_ + "back", "", hidden_, hidden_ / 2};
  LayerNorm token_norm_{parameters_, name_ + "token_norm", hidden_};
  Linear summary_{parameters_, name_ + "summary", hidden_, hidden_, Bias::kYes};

  // Cell and row encoder.
  Linear mention_{parameters_, name_ + "mention", hidden_, hidden_, Bias::kNo, 0.5};
  Linear comparison_{parameters_, name_ + "comparison", hidden_, hidden_, Bias::kNo, 0.5};
  Linear question_{parameters_, name_ + "question", hidden_, hidden_, Bias::kNo};
  Linear cell_in_{parameters_, name_ + "cell_in", hidden_, hidden_, Bias::kYes, 2};
  Linear cell_query_{parameters_, name_ + "cell_query", hidden_, hidden_, Bias::kYes};
  Linear from_cells_{parameters_, name_ + "from_cells", hidden_, hidden_, Bias::kNo};
  Linear token_query_{parameters_, name_ + "token_query", hidden_, hidden_, Bias::kYes};
  Linear from_tokens_{parameters_, name_ + "from_tokens", hidden_, hidden_, Bias::kNo};
  LayerNorm row_norm_{parameters_, name_ + "row_norm", hidden_};
  Linear row_in_{parameters_, name_ + "row_in", hidden_, hidden_, Bias::kYes};
  Linear row_out_{parameters_, name_ + "row_out", hidden_, hidden_, Bias::kYes};
  Linear cell_out_{parameters_, name_ + "cell_out", hidden_, hidden_, Bias::kNo};
  LayerNorm cell_norm_{parameters_, name_ + "cell_norm", hidden_};

  // Decoder.
  Linear last_source_{parameters_, name_ + "last_source", hidden_, hidden_, Bias::kNo};
  Gru decoder_{parameters_, name_ + "decoder", "", hidden_, hidden_};
  Linear history_query_{parameters_, name_ + "history_query", hidden_, hidden_, Bias::kYes};
  Linear from_history_{parameters_, name_ + "from_history", hidden_, hidden_, Bias::kNo};
  Linear reader_{parameters_, name_ + "reader", hidden_, hidden_ + kFlags, Bias::kYes};
  Linear readout_in_{parameters_, name_ + "readout_in", 2 * hidden_, 2 * hidden_, Bias::kYes};
  Linear readout_out_{parameters_, name_ + "readout_out", 2 * hidden_, hidden_, Bias::kYes};
  LayerNorm readout_norm_{parameters_, name_ + "readout_norm", hidden_};
  Linear pointer_{parameters_, name_ + "pointer", hidden_, hidden_ + kFlags + 1, Bias::kYes};
  Parameter* word_bias_ =
      &parameters_.add(name_ + "word_bias", {words_.table->shape().front()}, {Initializer::kConstant, 0});
};

}  // namespace polymath::weave
