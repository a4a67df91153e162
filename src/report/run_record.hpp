#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "report/curve.hpp"
#include "runs/events.hpp"

namespace polymath::report {

/// A run's events, gathered for people. They may be ahead of every checkpoint.
struct RunRecord {
  static constexpr size_t kMostPoints = 600;

  explicit RunRecord(RunFolder run, size_t most_points = kMostPoints);

  RunFolder folder;
  RunIdentity identity;  ///< empty if the folder has none
  StartEvent start;      ///< the last
  int64_t starts = 0;
  int64_t steps = 0;
  int64_t skipped = 0;
  std::optional<StepEvent> last_step;
  Curve loss, learning_rate, perplexity, bleu_4, entity_f1;
  std::vector<EpochEvent> epochs;
  std::vector<EpochEvent> halvings;
  std::optional<EpochEvent> best;

 private:
  void add(const StartEvent& event);
  void add(const StepEvent& event);
  void add(const SkipEvent& event);
  void add(const EpochEvent& event);

  double rate_ = 0;  ///< before the next epoch's decision
};

}  // namespace polymath::report
