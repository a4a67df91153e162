#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluation/scores.hpp"
#include "samples/explanation.hpp"
#include "samples/sample.hpp"

// What trained models made of some data, in terms that need no LibTorch.
namespace polymath::report {

struct ShownAnswer : Explanation {
  std::string author;  ///< the variant, in a sweep
};

struct Example {
  Sample sample;
  std::vector<ShownAnswer> answers;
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
