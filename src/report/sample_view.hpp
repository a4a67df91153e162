#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "samples/input_limits.hpp"
#include "samples/sample.hpp"
#include "text/vocabulary.hpp"

namespace polymath::report {

/// What a model's limit leaves of a run of turns, passages or fields.
struct Excerpts {
  struct Excerpt {
    int32_t index;
    Span tokens;
  };

  std::vector<Excerpt> kept;
  int64_t words = 0;  ///< before the cut
  int64_t cut = 0;
};

/// A sample within a model's limits.
struct SampleView : Sample {
  /// `history_words` counts all of the history, of which a context may hold only the end.
  SampleView(Sample sample, int64_t history_words, const InputLimits& limits);

  /// With its words separated by spaces, and those outside the `vocabulary` marked.
  std::string describe(const Vocabulary& vocabulary) const;

  Excerpts history, passages, infobox;
  int64_t response_cut;  ///< in words
};

}  // namespace polymath::report
