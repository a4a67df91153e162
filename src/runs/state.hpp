#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "runs/schedule.hpp"
#include "runs/train_settings.hpp"

namespace polymath {

enum class Finish : uint8_t { kNotYet, kPerplexity, kMaxEpochs, kMaxSteps };

inline std::string_view describe(Finish finish) {
  constexpr std::array kReasons = {"", "the perplexity rose twice running", "train.max_epochs is reached",
                                   "train.max_steps is reached"};
  return kReasons.at(static_cast<size_t>(finish));
}

/// Where a run stands. With the weights and moments, it is all that a resume needs: order and dropout are
/// hashes.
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
    return settings.max_steps > 0 && step >= settings.max_steps ? Finish::kMaxSteps : Finish::kNotYet;
  }

  std::string to_json() const;
  static TrainingState from_json(const std::string& text);

  void fields(auto visit) {
    visit("step", step);
    visit("steps_in_epoch", steps_in_epoch);
    visit("skipped", skipped);
    visit("skipped_in_a_row", skipped_in_a_row);
    visit("learning_rate", schedule.learning_rate);
    visit("epochs", schedule.epochs);
    visit("last_perplexity", schedule.last_perplexity);
    visit("rises", schedule.rises);
    visit("best_epoch", schedule.best_epoch);
    visit("best_cost", schedule.best_cost);
  }
};

}  // namespace polymath
