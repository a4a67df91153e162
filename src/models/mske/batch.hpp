#pragma once

#include <array>
#include <vector>

#include "models/word_model.hpp"
#include "text/vocabulary.hpp"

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

/// One sample's side of equation 15: the fixed vocabulary, followed by the sample's own columns.
class DynamicVocabulary {
 public:
  DynamicVocabulary(const Context& context, const Vocabulary& fixed, bool merges)
      : context_(context), fixed_(fixed), merges_(merges), first_columns_(context.strings.size(), kPad) {}

  /// The column of one more entry that can be copied. Unless routes to one word merge, each has its own.
  int64_t add(Word word);
  int64_t column_of(Word word, std::string_view spelling) const {
    return word != kNoWord && first_columns_[word] != kPad ? first_columns_[word] : fixed_.id(spelling);
  }
  int64_t own_columns() const { return std::ssize(own_words_); }
  std::string_view spelling(int64_t column) const {
    return column < fixed_.size() ? fixed_.spelling(static_cast<int32_t>(column))
                                  : context_.spelling(own_words_[column - fixed_.size()]);
  }

 private:
  const Context& context_;
  const Vocabulary& fixed_;
  bool merges_;
  std::vector<int64_t> first_columns_;  ///< of each word of the context
  std::vector<Word> own_words_;
};

struct MskeBatch final : Batch {
  std::vector<Entries> references;              ///< the dialogue first
  std::vector<DynamicVocabulary> vocabularies;  ///< of each sample
  Targets gold;                                 ///< its words are columns
  Subset in_vocabulary;                         ///< the targets that can be generated
  Ids vocabulary_words;                         ///< of those
};

}  // namespace polymath::mske
