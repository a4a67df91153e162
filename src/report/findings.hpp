#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "corpus/encoded.hpp"
#include "evaluation/scores.hpp"

// What trained models made of some data, in terms that need no LibTorch.
namespace polymath::report {

/// The share of a word's probability that each kind of origin had.
using Gates = std::array<float, Origin::kCell + 1>;

struct HeatMap {
  std::string title;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  std::vector<float> weights;  ///< row by row
};

struct Answer {
  std::string author;  ///< the variant, in a sweep
  std::vector<Said> words;
  std::string text;          ///< the words as the corpus would join them
  std::vector<Gates> gates;  ///< of each word
  std::vector<HeatMap> heat_maps;
};

struct Example {
  Sample sample;
  std::vector<Answer> answers;
};

struct Findings {
  std::string data;  ///< in words
  bool oracle = false;
  std::optional<Scores> scores;
  int64_t samples = 0;  ///< of which the examples are some
  std::vector<Example> examples;
  std::vector<std::string> notes;  ///< on what is missing, and why
};

}  // namespace polymath::report
