#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runs/events.hpp"

namespace polymath::report {

/// A metric over the steps of a run, in bounded memory. When it is full, neighbouring points merge, and keep
/// their minimum and maximum so that spikes stay visible.
class Curve {
 public:
  struct Point {
    double step;
    double mean;
    double low;
    double high;
    int64_t count = 1;

    void absorb(const Point& later);
  };

  explicit Curve(size_t most_points) : most_pairs_(most_points / 2) {}

  /// A value that is not finite is left out.
  void add(int64_t step, double value);

  const std::vector<Point>& points() const { return points_; }
  /// How many values a point stands for.
  int64_t stride() const { return stride_; }

 private:
  size_t most_pairs_;
  int64_t stride_ = 1;
  std::vector<Point> points_;
};

/// A run's logged events. They may be ahead of every checkpoint.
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
