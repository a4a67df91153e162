#pragma once

#include <map>

#include "models/weave/encoder_input.hpp"
#include "models/weave/history.hpp"

namespace polymath::weave {

struct HistoryMatches {
  const History& history;
  const std::map<int32_t, int32_t>& token_indices;  ///< of the context's tokens among the input's
  const std::vector<std::string>& values;           ///< of each cell, normalized
  const std::vector<int32_t>& numbers;              ///< of those values, in the history's NameIndex
};

/// Adds the features that relate each cell and row to the history and to the other rows, and each token to
/// the cell that it spells.
void add_row_features(EncoderInput& input, const HistoryMatches& matches, const Symbols& symbols,
                      const Config& config);

}  // namespace polymath::weave
