#pragma once

#include <optional>
#include <string>
#include <vector>

#include "corpus/attribution.hpp"
#include "evaluation/scores.hpp"

// What trained models made of some data, in terms that need no LibTorch.
namespace polymath::report {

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
