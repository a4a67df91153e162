#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "evaluation/embedding.hpp"
#include "evaluation/scores.hpp"
#include "samples/dataset.hpp"
#include "samples/lexicon.hpp"

namespace polymath {

struct ScoringOptions {
  std::optional<Path> vectors;  ///< word2vec text, for Embed-A, G and X
  /// One a line; otherwise the 100 commonest training words. Punctuation always is one.
  std::optional<Path> stop_words;
};

/// What is scored of an answer.
struct Prediction {
  std::string text;
  Words words;
  bool truncated = false;
};

/// Of lines as `generate` writes them.
std::vector<Prediction> predictions_of(const std::vector<std::string>& answers);

/// Scores answers to some samples of a split. It reads its files at once, so that a bad one is refused before
/// any search.
class Scorer {
 public:
  Scorer(const Dataset& dataset, std::span<const int64_t> samples, const Lexicon& lexicon,
         const ScoringOptions& options = {});

  /// There is an answer for each sample. The likelihood is left for the caller to fill in.
  Scores score(const std::vector<Prediction>& answers) const;
  std::vector<Overlap> overlaps(const std::vector<Prediction>& answers) const;

 private:
  struct Gold {
    Prediction response;
    WordSet entities;
    bool labelled;  ///< otherwise the entities are the response's table values
    /// The words of the retrieved triples, passages and infobox, stop words aside.
    std::array<WordSet, 3> sources;
    int32_t tables;
  };

  static Gold gold_of(const Sample& sample, int32_t tables, const WordSet& stop_words);
  void add_values(const EncodedDialogue& dialogue);
  EntityCounts count_entities(const Words& answer, const Gold& gold) const;

  bool oracle_;
  std::vector<Gold> gold_;
  Vocabulary training_entities_;
  WordSet own_entities_;
  std::optional<EmbeddingScorer> embeddings_;
};

}  // namespace polymath
