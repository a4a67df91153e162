#pragma once

#include <cstdint>

#include "corpus/shared/picks.hpp"

namespace polymath {

class KnowledgeIndex;

/// How many of the responses' entities their samples' knowledge holds. They are a turn's `entities` if it has
/// any, and otherwise the table values and ends of triples that it says.
struct Coverage {
  int64_t entities = 0;
  int64_t found = 0;

  /// `shared` is null if no knowledge is.
  static Coverage of(const StoredDialogue& dialogue, const KnowledgeIndex* shared);
};

}  // namespace polymath
