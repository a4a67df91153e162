#pragma once

#include <optional>
#include <span>

#include "corpus/lexicon.hpp"
#include "evaluation/embedding.hpp"
#include "evaluation/scores.hpp"
#include "sharding/dataset.hpp"

namespace polymath {

struct ScoringOptions {
  std::optional<Path> vectors;  ///< word2vec text, for Embed-A, G and X
  std::optional<Path>
      stop_words;  ///< one a line; otherwise the 100 commonest training words. Punctuation always is.
};

/// Scores answers to some samples of a split. It reads its files at once, so that a bad one is refused before
/// any search.
class Scorer {
 public:
  Scorer(const Dataset& dataset, std::span<const int64_t> samples, const Lexicon& lexicon,
         const ScoringOptions& options = {});

  /// There is an answer for each sample. The likelihood is left for the caller to fill in.
  Scores score(const std::vector<Words>& answers) const;
  std::vector<Overlap> overlaps(const std::vector<Words>& answers) const;

 private:
  struct Gold {
    Words response;
    WordSet entities;
    bool labelled;  ///< otherwise the entities are the response's table values
    std::array<WordSet, 3>
        sources;  ///< the words of the retrieved triples, text and infobox, stop words aside
    int32_t tables;
  };

  static Gold gold_of(const Sample& sample, const WordSet& stop_words);
  EntityCounts count_entities(const Words& answer, const Gold& gold) const;

  bool oracle_;
  std::vector<Gold> gold_;
  Vocabulary training_entities_;
  WordSet own_entities_;
  std::optional<EmbeddingScorer> embeddings_;
};

}  // namespace polymath
