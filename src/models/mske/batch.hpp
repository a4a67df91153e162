#pragma once

#include <array>
#include <vector>

#include "corpus/vocabulary.hpp"
#include "models/model.hpp"
#include "models/targets.hpp"

namespace polymath::mske {

inline constexpr size_t kFeatures = 4;

/// A word of the history or of a text, a triple, or an infobox's key-word pair.
struct Entry {
  static constexpr Word kTurnMark = -1;

  Word word;  ///< what copying it emits
  Origin origin;
  std::array<int64_t, kFeatures> features;  ///< the ids that its source embeds
};

/// One source's entries for a whole batch, end to end. A sample that lacks the source has none.
struct Entries {
  std::vector<Span> spans;  ///< of each sample
  std::vector<Origin> origins;
  std::array<Ids, kFeatures> features;
  Ids row_keys;
  int64_t longest = 0;
  Ids columns;  ///< [samples, longest]: each entry's place in the dynamic vocabulary, then kPad

  bool empty() const { return origins.empty(); }
  Tensor columns_of(const Ids& samples) const {
    return columns.tensor().view({-1, longest}).index_select(0, samples.tensor());
  }
};

/// The dynamic vocabulary of equation 15 is the fixed one, followed by each sample's own columns.
struct MskeBatch final : Batch {
  std::vector<Entries> references;           ///< the dialogue first
  std::vector<std::vector<Word>> own_words;  ///< of each sample
  Targets gold;                              ///< its words are columns
  Subset in_vocabulary;                      ///< the targets that can be generated
  Ids vocabulary_words;                      ///< of those

  std::string_view spelling(const Vocabulary& fixed, int64_t sample, int64_t column) const {
    if (column < fixed.size()) return fixed.spelling(static_cast<int32_t>(column));
    return samples[sample].dialogue->spelling(own_words[sample][column - fixed.size()]);
  }
};

}  // namespace polymath::mske
