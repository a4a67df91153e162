#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/files.hpp"
#include "samples/dataset.hpp"
#include "samples/lexicon.hpp"

// Pretrained initial values for embedding tables.
namespace polymath {

/// A row-major table on the host.
struct EmbeddingRows {
  std::span<float> values;
  int64_t width;

  std::span<float> operator[](int64_t row) const { return values.subspan(row * width, width); }
};

/// Head, relation and tail.
using TripleIds = std::array<int32_t, 3>;

/// The distinct triples in the samples' dialogues whose three parts are all in the lexicon.
std::vector<TripleIds> collect_triples(const Dataset& dataset, std::span<const int64_t> samples,
                                       const Lexicon& lexicon);

/// TransE: moves the rows towards head + relation = tail (equation 2 of MSKE-Dialog), by a margin over
/// triples with a random head or tail.
void train_transe(std::vector<TripleIds> triples, EmbeddingRows entities, EmbeddingRows relations,
                  int64_t epochs, uint64_t seed);

/// Copies the rows of the words that a word2vec text file has.
void load_word_vectors(const Path& path, const Vocabulary& words, EmbeddingRows table);

}  // namespace polymath
