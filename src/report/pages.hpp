#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluation/scores.hpp"
#include "report/run_record.hpp"
#include "samples/explanation.hpp"
#include "samples/sample.hpp"
#include "sweep/sweep.hpp"

namespace polymath::report {

struct ShownAnswer : Explanation {
  std::string author;  ///< the variant, in a sweep
};

struct Example {
  Sample sample;
  std::vector<ShownAnswer> answers;
};

/// The answers and scores of trained models on some data.
struct Findings {
  std::string data;  ///< its description
  bool oracle = false;
  std::optional<Scores> scores;
  int64_t samples = 0;  ///< in the data; the examples are a subset
  std::vector<Example> examples;
  std::vector<std::string> notes;  ///< on what is missing, and why
};

// A page has no script, and refers to nothing outside itself.
std::string page_of(const RunRecord& run, const Findings& findings);
std::string page_of(const sweep::Sweep& sweep, const Findings& findings);

}  // namespace polymath::report
