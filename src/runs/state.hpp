#pragma once

#include <boost/describe/class.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "runs/train_settings.hpp"

namespace polymath {

/// Appendix A of the MSKE-Dialog paper. Each rank has a copy, and all are fed the same numbers.
struct Schedule {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  double learning_rate = 0;
  int64_t epochs = 0;  ///< finished and validated
  double last_perplexity = kInfinity;
  int64_t rises = 0;  ///< in a row
  int64_t best_epoch = 0;
  double best_cost = kInfinity;

  /// A perplexity higher than the last halves the rate. The best epoch is the one of least `cost`.
  void end_epoch(double perplexity, double cost) {
    ++epochs;
    if (std::isnan(perplexity)) perplexity = kInfinity;
    rises = perplexity > last_perplexity || perplexity == kInfinity ? rises + 1 : 0;
    if (rises > 0) learning_rate /= 2;
    last_perplexity = perplexity;
    if (cost < best_cost) {
      best_cost = cost;
      best_epoch = epochs;
    }
  }

  bool last_is_best() const { return best_epoch == epochs; }
  bool has_stopped() const { return rises >= 2; }
};
BOOST_DESCRIBE_STRUCT(Schedule, (), (learning_rate, epochs, last_perplexity, rises, best_epoch, best_cost))

enum class Finish : uint8_t { kNotYet, kPerplexity, kMaxEpochs, kMaxSteps, kEnoughSteps };

inline std::string_view describe(Finish finish) {
  constexpr std::array kReasons = {"", "the perplexity rose twice running", "train.max_epochs is reached",
                                   "train.max_steps is reached", "train.enough_steps is reached"};
  return kReasons.at(static_cast<size_t>(finish));
}

/// With the weights and moments, this is all that a resume needs: order and dropout come from hashes.
struct TrainingState {
  int64_t step = 0;
  int64_t steps_in_epoch = 0;  ///< when all are done, the epoch awaits its validation
  int64_t skipped = 0;         ///< steps whose gradient was not finite
  int64_t skipped_in_a_row = 0;
  Schedule schedule;

  /// Whether the run may take no more steps, and why.
  Finish finish(const TrainSettings& settings) const {
    if (schedule.has_stopped()) return Finish::kPerplexity;
    if (settings.max_epochs > 0 && schedule.epochs >= settings.max_epochs) return Finish::kMaxEpochs;
    if (settings.enough_steps > 0 && steps_in_epoch == 0 && step >= settings.enough_steps)
      return Finish::kEnoughSteps;
    return settings.max_steps > 0 && step >= settings.max_steps ? Finish::kMaxSteps : Finish::kNotYet;
  }

  /// Of the current step.
  double learning_rate(const TrainSettings& settings) const {
    if (step >= settings.warmup_steps) return schedule.learning_rate;
    return schedule.learning_rate * static_cast<double>(step) / static_cast<double>(settings.warmup_steps);
  }

  std::string to_json() const;
  static TrainingState from_json(const std::string& text);
};
BOOST_DESCRIBE_STRUCT(TrainingState, (), (step, steps_in_epoch, skipped, skipped_in_a_row, schedule))

}  // namespace polymath
