#include "evaluation/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace polymath {

Words ngrams_of(const Words& words, size_t order) {
  Words ngrams;
  for (size_t first = 0; first + order <= words.size(); ++first) {
    std::string& ngram = ngrams.emplace_back();
    for (size_t offset = 0; offset < order; ++offset) ngram.append(words[first + offset]).push_back('\xff');
  }
  return ngrams;
}

BleuCounts BleuCounts::of(const Words& answer, const Words& reference) {
  BleuCounts counts{.reference_words = std::ssize(reference)};
  for (size_t order = 1; order <= kLongestNgram; ++order) {
    Words predicted = ngrams_of(answer, order);
    Words gold = ngrams_of(reference, order);
    std::ranges::sort(predicted);
    std::ranges::sort(gold);
    Words shared;  // as multisets, which clips each count to the reference's
    std::ranges::set_intersection(predicted, gold, std::back_inserter(shared));
    counts.matches[order - 1] = std::ssize(shared);
    counts.totals[order - 1] = std::ssize(predicted);
  }
  return counts;
}

BleuCounts& BleuCounts::operator+=(const BleuCounts& other) {
  for (size_t index = 0; index < kLongestNgram; ++index) {
    matches[index] += other.matches[index];
    totals[index] += other.totals[index];
  }
  reference_words += other.reference_words;
  return *this;
}

double BleuCounts::score(size_t order) const {
  double precisions = 1;
  for (size_t index = 0; index < order; ++index) precisions *= safe_ratio(matches[index], totals[index]);
  const double brevity = std::exp(std::min(0.0, 1 - safe_ratio(reference_words, totals[0])));
  return 100 * brevity * std::pow(precisions, 1 / static_cast<double>(order));
}

double rouge_l(const Words& answer, const Words& reference) {
  std::vector<int64_t> common(reference.size() + 1);
  for (const std::string& word : answer) {
    int64_t diagonal = 0;
    for (size_t j = 1; j <= reference.size(); ++j) {
      diagonal = std::exchange(common[j],
                               word == reference[j - 1] ? diagonal + 1 : std::max(common[j], common[j - 1]));
    }
  }
  return 100 * safe_ratio(2 * common.back(), std::ssize(answer) + std::ssize(reference));
}

EntityCounts& EntityCounts::operator+=(const EntityCounts& other) {
  found += other.found;
  missed += other.missed;
  invented += other.invented;
  return *this;
}

double EntityCounts::f1() const { return 100 * safe_ratio(2 * found, 2 * found + missed + invented); }

Overlap Overlap::of(const Words& answer, const Words& reference, const EntityCounts& entities) {
  return {1, BleuCounts::of(answer, reference), rouge_l(answer, reference),
          entities.has_gold() ? entities : EntityCounts{}, entities};
}

Overlap& Overlap::operator+=(const Overlap& other) {
  samples += other.samples;
  bleu += other.bleu;
  rouge_sum += other.rouge_sum;
  entities += other.entities;
  strict_entities += other.strict_entities;
  return *this;
}

}  // namespace polymath
