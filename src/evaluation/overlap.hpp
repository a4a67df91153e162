#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// Scores that compare an answer with the gold response. Their counts add up over samples, which makes
// bootstrap resampling cheap. Every score here is a percentage.
namespace polymath {

using Words = std::vector<std::string>;

inline constexpr size_t kLongestNgram = 4;

/// Zero if `whole` is.
inline double safe_ratio(int64_t part, int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// Each n-gram is its words joined by a byte that UTF-8 never has.
Words ngrams_of(const Words& words, size_t order);

struct BleuCounts {
  std::array<int64_t, kLongestNgram> matches{};
  std::array<int64_t, kLongestNgram> totals{};
  int64_t reference_words = 0;

  static BleuCounts of(const Words& answer, const Words& reference);
  BleuCounts& operator+=(const BleuCounts& other);
  /// Corpus-level and unsmoothed, over n-grams up to `order`.
  double score(size_t order = kLongestNgram) const;
};

/// The F score of the longest common subsequence.
double rouge_l(const Words& answer, const Words& reference);

/// For a micro-averaged entity F1.
struct EntityCounts {
  int64_t found = 0;
  int64_t missed = 0;
  int64_t invented = 0;

  EntityCounts& operator+=(const EntityCounts& other);
  bool has_gold() const { return found + missed > 0; }
  double f1() const;
};

struct Overlap {
  int64_t samples = 0;
  BleuCounts bleu;
  double rouge_sum = 0;
  EntityCounts entities;         ///< as the literature counts: responses without a gold entity are skipped
  EntityCounts strict_entities;  ///< over all responses

  static Overlap of(const Words& answer, const Words& reference, const EntityCounts& entities);
  Overlap& operator+=(const Overlap& other);
  double rouge() const { return rouge_sum / static_cast<double>(samples); }
};

}  // namespace polymath
