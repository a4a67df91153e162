#pragma once

#include <boost/core/noncopyable.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "lookup/language.hpp"
#include "lookup/words.hpp"
#include "retrieval/ranking.hpp"
#include "text/names.hpp"

namespace polymath::lookup {

/// Values that a phrase stands for equally well.
struct Match {
  std::vector<int32_t> values;  ///< ascending
  int32_t cost = 0;             ///< 0 is the very spelling
  bool is_partial = false;      ///< whether they have more words than the phrase
};

/// Where a text says a value.
struct SaidName {
  int32_t value;
  ByteRange bytes;
};

/// Numbers the values that differ by more than case, accents and punctuation, and finds them from words that
/// are misspelt, in another number, or only a part. The language must outlive it.
class ValueIndex : boost::noncopyable {
 public:
  explicit ValueIndex(const Language& language) : language_(language) {}

  /// -1 if it has no word.
  int32_t add(std::string_view value);
  /// Call it once, after the last `add`.
  void finish();
  int32_t size() const { return keys_.size(); }
  std::string_view key(int32_t value) const { return keys_[value]; }

  /// Of the values that `is_wanted` accepts.
  Match match(TextWords phrase, const std::function<bool(int32_t)>& is_wanted) const;
  /// The same value in another number and, with `longer_too`, those that end in it, as "light blue" does.
  std::vector<int32_t> variants_of(int32_t value, bool longer_too) const;
  /// Whole values, in order. A longer one hides those that it overlaps.
  std::vector<SaidName> find_in(TextWords text) const;

 private:
  /// A word that was said, with the words of values that it may be and the cost of each.
  struct Reading {
    std::string_view key;
    bool is_small;
    std::vector<std::pair<int32_t, int32_t>> words;
  };
  struct Alignment {
    int32_t cost;
    size_t end;
  };

  std::vector<Reading> read(TextWords text) const;
  std::span<const int32_t> words_of(int32_t value) const { return slice(words_, spans_[value]); }
  std::optional<int32_t> cost_of(const Reading& said, int32_t word, bool may_be_loose) const;
  std::optional<Alignment> align(int32_t value, std::span<const Reading> text) const;
  std::optional<int32_t> cost_as_part(int32_t value, std::span<const Reading> phrase) const;
  std::pair<std::optional<int32_t>, bool> compare(int32_t value, std::span<const Reading> phrase) const;

  const Language& language_;
  StringPool keys_, spellings_;  ///< of values and of words
  Interner values_{keys_}, word_numbers_{spellings_};
  std::vector<int32_t> words_;
  std::vector<Span> spans_;
  std::vector<bool> is_small_;         ///< by word, as "the" and "of" are
  std::vector<int> negates_;           ///< by word: -1 if it negates the next, and 1 if the one before
  std::vector<bool> has_plain_parts_;  ///< by value: whether any one of its words is simply a part of it
  NameIndex near_;                     ///< the words that can be misspelt
  std::vector<int32_t> near_words_;    ///< by their numbers there
  Postings holding_;                   ///< by word: the values
  Postings anchored_;                  ///< by word: the values of whose two rarest it is one
};

}  // namespace polymath::lookup
