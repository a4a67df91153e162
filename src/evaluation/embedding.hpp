#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/files.hpp"
#include "evaluation/overlap.hpp"

namespace polymath {

using WordSet = std::set<std::string, std::less<>>;

/// Embed-A, G and X (Liu et al., 2016): how near an answer lies to the gold response among word vectors.
class EmbeddingScorer {
 public:
  /// Keeps the vectors of these words.
  EmbeddingScorer(const Path& word2vec, const WordSet& words);

  /// The cosines of the averages, of greedy matches and of the extrema. A word without a vector is passed
  /// over, and a side with none scores zero.
  std::array<double, 3> score(const Words& answer, const Words& reference) const;

 private:
  std::vector<std::vector<float>> vectors_of(const Words& words) const;

  std::map<std::string, std::vector<float>, std::less<>> vectors_;
};

}  // namespace polymath
