#pragma once

#include <map>

#include "models/weave/history.hpp"
#include "models/weave/scene.hpp"

namespace polymath::weave {

struct Evidence {
  const History& history;
  const std::map<int32_t, int32_t>& places;  ///< of the dialogue's tokens among the scene's
  const std::vector<std::string>& values;    ///< of each cell, spelled loosely
  const NameIndex& index;                    ///< of those
};

/// Tells each cell and row how it stands to the history and to the other rows, and each token which cell it
/// spells.
void add_row_clues(Scene& scene, const Evidence& evidence, const Symbols& symbols, const Recipe& recipe);

}  // namespace polymath::weave
