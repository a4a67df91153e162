#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "common/files.hpp"
#include "evaluation/overlap.hpp"

namespace polymath::sweep {

/// A trial's counts by dialogue. The bootstrap draws whole dialogues, since their samples correlate.
struct DialogueOverlaps {
  std::string samples;  ///< equal for trials that answered the same samples
  std::vector<Overlap> dialogues;

  void save(const Path& path) const;
  static DialogueOverlaps load(const Path& path);
};

inline constexpr int kResamples = 1000;

enum Tested : uint8_t { kBleu4, kRougeL, kEntityF1, kTestedScores };

/// Each score on all dialogues, then on each resample. Every trial gets the same resamples, to pair them.
using Resampled = std::array<std::vector<double>, kTestedScores>;
Resampled resample(const DialogueOverlaps& overlaps);

struct Difference {
  double mean;
  double low, high;  ///< the middle 95% of the resamples
  double p;          ///< two-sided
};

/// Of one score's mean over seeds, from a pair of trials for each seed.
Difference compare(std::span<const std::pair<const Resampled*, const Resampled*>> pairs, Tested score);

}  // namespace polymath::sweep
