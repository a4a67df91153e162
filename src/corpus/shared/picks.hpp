#pragma once

#include <cstdint>
#include <vector>

#include "corpus/shared/store.hpp"

namespace polymath {

/// What a dialogue's samples retrieved from shared knowledge, as references into its store.
struct Picks {
  static constexpr int32_t kNone = -1;

  struct Sample {
    Span facts;
    Span runs;
    int32_t text;
    int32_t infobox;
  };
  /// Neighbouring cells of a row.
  struct Run {
    int32_t row;
    Span cells;
  };

  std::vector<Sample> samples;
  std::vector<EncodedDialogue::Fact> facts;
  std::vector<Run> runs;
  /// A cell for each value that any turn says, retrieved or not. They are gold, and no sample sees them.
  std::vector<Run> said;
};

/// A dialogue as a pack keeps it. Its `tables` start with all the shared ones.
struct StoredDialogue {
  EncodedDialogue own;
  Picks picks;  ///< empty if no knowledge is shared
};

/// The dialogue with just those `samples`, and their picks copied in as if they were its own. Its own
/// triples, texts and fields keep their places. The cells that no sample sees come last.
EncodedDialogue fill_in(const EncodedDialogue& own, const Picks& picks, const KnowledgeStore& store,
                        Span samples);

}  // namespace polymath
