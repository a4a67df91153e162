#pragma once

#include <cstdint>
#include <limits>

namespace polymath {

/// How much of a sample a model reads. By default, all that the pack holds.
struct InputLimits {
  static constexpr int64_t kNone = std::numeric_limits<int32_t>::max();

  int64_t history_words = kNone;
  int64_t response_words = kNone;
  int64_t text_words = kNone;  ///< zero if it reads no passages
  int64_t infobox_words = kNone;
  int64_t turn_mark = 0;     ///< what each turn takes of `history_words` besides its own
  bool per_passage = false;  ///< whether `text_words` holds for each passage, or for all together
  bool triples = true;
  bool tables = true;
  int64_t steps_a_word = 1;  ///< that a search may need
};

}  // namespace polymath
