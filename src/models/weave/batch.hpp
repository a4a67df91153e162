#pragma once

#include <vector>

#include "models/weave/copy_state.hpp"
#include "models/word_model.hpp"

namespace polymath::weave {

/// Tokens, cells or steps, ready to be embedded.
struct Items {
  Ids words;
  Ids is_value;
  Ids symbols;
  int64_t bag = 1;  ///< symbols per item
  Ids row_keys;
  std::vector<Span> spans;  ///< of each sample; none for steps
};

/// Cells, each with a token whose encoding is added to its own.
struct CellTokenPairs {
  Ids cells;
  Ids tokens;
};

/// The decoder's inputs at some positions of answers.
struct Steps {
  Items inputs;
  Ids flags;       ///< [steps, width]
  Tensor sources;  ///< [steps, width]: each entry's share in the last word
  Blocks entries;
  Blocks history;
};

struct WeaveBatch final : Batch {
  std::vector<EncoderInput> inputs;

  Items tokens;
  Timeline forward, backward;
  Ids last_tokens;  ///< of each history
  Ids last_turns;   ///< the first token of each history's last turn

  Items cells;
  Ids cell_samples, cell_rows;
  CellTokenPairs mentions, comparisons;

  Items rows;
  Ids row_samples;
  Blocks row_cells;
  Blocks row_histories;

  Ids entries;                      ///< sample by sample, numbered through all tokens and then all cells
  std::vector<Span> entry_spans;    ///< of each sample
  std::vector<Span> history_spans;  ///< within `entries`
  int64_t width = 0;                ///< the most entries of a sample

  Targets gold;  ///< ids of the fixed vocabulary
  Steps steps;
  /// [targets, width + 1]: kMasked for each entry, and then the vocabulary, that cannot give the gold word.
  Tensor route_mask;
};

/// Gathers steps, sample by sample.
class StepWriter {
 public:
  StepWriter(const WeaveBatch& batch, int64_t steps, bool with_copy_state);

  void add(int64_t sample, const CopyState& state);
  Steps finish(Ids row_keys) const;

 private:
  const WeaveBatch& batch_;
  bool with_copy_state_;
  std::vector<int64_t> samples_, words_, is_value_, symbols_, flags_;
  Tensor sources_;
};

}  // namespace polymath::weave
