#include "evaluation/embedding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/errors.hpp"
#include "text/word_vectors.hpp"

namespace polymath {
namespace {

using Vector = std::vector<float>;

double cosine(const Vector& a, const Vector& b) {
  const auto dot = [](const Vector& x, const Vector& y) {
    return std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0);
  };
  const double lengths = std::sqrt(dot(a, a) * dot(b, b));
  return lengths > 0 ? dot(a, b) / lengths : 0;
}

template <class Combine>
Vector fold(const std::vector<Vector>& vectors, Combine combine) {
  Vector result(vectors.front().size());
  for (const Vector& vector : vectors) std::ranges::transform(result, vector, result.begin(), combine);
  return result;
}

double greedy_match(const std::vector<Vector>& from, const std::vector<Vector>& to) {
  double sum = 0;
  for (const Vector& word : from) {
    double best = -1;
    for (const Vector& other : to) best = std::max(best, cosine(word, other));
    sum += best;
  }
  return sum / static_cast<double>(from.size());
}

}  // namespace

EmbeddingScorer::EmbeddingScorer(const Path& word2vec, const WordSet& words) {
  read_word_vectors(
      word2vec, [&](std::string_view word) { return words.contains(word); },
      [&](std::string_view word, std::span<const float> vector) {
        vectors_.emplace(word, Vector(vector.begin(), vector.end()));
      });
  if (vectors_.empty()) refuse("{}: has none of the responses' words", word2vec.string());
}

std::vector<Vector> EmbeddingScorer::vectors_of(const Words& words) const {
  std::vector<Vector> vectors;
  for (const std::string& word : words) {
    if (const auto entry = vectors_.find(word); entry != vectors_.end()) vectors.push_back(entry->second);
  }
  return vectors;
}

std::array<double, 3> EmbeddingScorer::score(const Words& answer, const Words& reference) const {
  const std::vector<Vector> predicted = vectors_of(answer);
  const std::vector<Vector> gold = vectors_of(reference);
  if (predicted.empty() || gold.empty()) return {};
  const auto extreme = [](float a, float b) { return std::abs(b) > std::abs(a) ? b : a; };
  return {cosine(fold(predicted, std::plus()), fold(gold, std::plus())),
          (greedy_match(predicted, gold) + greedy_match(gold, predicted)) / 2,
          cosine(fold(predicted, extreme), fold(gold, extreme))};
}

}  // namespace polymath
