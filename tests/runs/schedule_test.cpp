#include <gtest/gtest.h>

#include "runs/state.hpp"

namespace polymath {
namespace {

Schedule after(std::initializer_list<double> perplexities) {
  Schedule schedule{.learning_rate = 8};
  for (const double perplexity : perplexities) schedule.end_epoch(perplexity, perplexity);
  return schedule;
}

TEST(Schedule, KeepsTheRateWhilePerplexityDoesNotRise) {
  const Schedule schedule = after({9, 8, 8});
  EXPECT_EQ(schedule.learning_rate, 8);
  EXPECT_EQ(schedule.best_epoch, 2);
  EXPECT_FALSE(schedule.has_stopped());
}

TEST(Schedule, ComparesWithTheEpochBeforeAndNotWithTheBest) {
  const Schedule schedule = after({9, 5, 7, 6, 6.5, 6});
  EXPECT_EQ(schedule.learning_rate, 2);
  EXPECT_EQ(schedule.best_epoch, 2);
  EXPECT_FALSE(schedule.has_stopped());
}

TEST(Schedule, StopsAfterTwoRisesRunning) {
  EXPECT_FALSE(after({9, 5, 6}).has_stopped());
  EXPECT_TRUE(after({9, 5, 6, 7}).has_stopped());
  EXPECT_EQ(after({9, 5, 6, 7}).best_epoch, 2);
}

TEST(Schedule, ANonFinitePerplexityIsARiseAndNeverTheBest) {
  const Schedule schedule = after({9, NAN, INFINITY});
  EXPECT_TRUE(schedule.has_stopped());
  EXPECT_EQ(schedule.best_epoch, 1);
}

TEST(Schedule, TheBestEpochMayFollowAnotherScore) {
  Schedule schedule{.learning_rate = 8};
  schedule.end_epoch(5, -40);
  schedule.end_epoch(6, -50);
  EXPECT_TRUE(schedule.last_is_best());
  EXPECT_EQ(schedule.learning_rate, 4);
}

TEST(Schedule, ReadsBackExactly) {
  for (const Schedule& schedule : {after({}), after({1.0 / 3, 0.7})}) {
    const TrainingState back =
        TrainingState::from_json(TrainingState{.step = 7, .schedule = schedule}.to_json());
    EXPECT_EQ(back.step, 7);
    EXPECT_EQ(back.schedule.last_perplexity, schedule.last_perplexity);
    EXPECT_EQ(back.schedule.best_cost, schedule.best_cost);
    EXPECT_EQ(back.schedule.rises, schedule.rises);
  }
}

}  // namespace
}  // namespace polymath
