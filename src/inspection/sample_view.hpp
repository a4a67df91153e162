#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "corpus/encoded.hpp"
#include "corpus/vocabulary.hpp"

namespace polymath::inspection {

/// How much of a sample a model reads. By default, all that the pack holds.
struct Limits {
  static constexpr int64_t kNone = std::numeric_limits<int32_t>::max();

  int64_t history_words = kNone;
  int64_t response_words = kNone;
  int64_t text_words = kNone;
  int64_t infobox_words = kNone;
  int64_t turn_mark = 0;  ///< what each turn takes of `history_words` besides its own
  bool triples = true;
  bool tables = true;
};

/// The tokens that are left of a turn, a text or an infobox's field.
struct Excerpt {
  int32_t index;
  Span tokens;
};

/// What is left of a run of turns or fields.
struct Excerpts {
  std::vector<Excerpt> kept;
  int64_t words = 0;  ///< before the cut
  int64_t cut = 0;
};

/// A sample within a model's limits.
struct SampleView {
  SampleView(Sample whole, const Limits& limits);

  /// With its words parted by spaces, and those outside the `vocabulary` marked.
  std::string describe(const Vocabulary& vocabulary) const;

  Sample sample;
  Excerpts history, response, text, infobox;
  Span facts, cells;
};

}  // namespace polymath::inspection
