#pragma once

#include <cstdint>
#include <string>

#include "common/json.hpp"
#include "training/schedule.hpp"

namespace polymath {

/// Where a run stands. With the weights and moments, it is all that a resume needs: order and dropout are
/// hashes.
struct TrainingState {
  int64_t step = 0;
  int64_t steps_in_epoch = 0;  ///< when all are done, the epoch awaits its validation
  int64_t skipped = 0;         ///< steps whose gradient was not finite
  int64_t skipped_in_a_row = 0;
  Schedule schedule;

  std::string to_json() const {
    JsonObject json;
    for_each_field(*this, [&](const char* name, const auto& field) { json.add(name, field); });
    return json.text();
  }

  static TrainingState from_json(const std::string& text) {
    const JsonDocument json(text, "a checkpoint's state");
    TrainingState state;
    for_each_field(state, [&]<class T>(const char* name, T& field) {
      if constexpr (std::is_integral_v<T>) {
        field = json.root().at(name).integer();
      } else {
        field = json.root().at(name).real();
      }
    });
    return state;
  }

 private:
  template <class State, class Visit>
  static void for_each_field(State& state, Visit visit) {
    visit("step", state.step);
    visit("steps_in_epoch", state.steps_in_epoch);
    visit("skipped", state.skipped);
    visit("skipped_in_a_row", state.skipped_in_a_row);
    visit("learning_rate", state.schedule.learning_rate);
    visit("epochs", state.schedule.epochs);
    visit("last_perplexity", state.schedule.last_perplexity);
    visit("rises", state.schedule.rises);
    visit("best_epoch", state.schedule.best_epoch);
    visit("best_cost", state.schedule.best_cost);
  }
};

}  // namespace polymath
