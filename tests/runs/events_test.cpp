#include "runs/events.hpp"

#include <fstream>

#include "tests/support.hpp"

namespace polymath {
namespace {

TEST(Events, AResumeKeepsThoseUpToItsCheckpointAsTheyWere) {
  const Scratch scratch;
  const RunFolder run{scratch.path()};
  const auto text = [&] { return read_file(run.events_file(), 1U << 20U); };
  EventLog log(run, {});
  log.write(StartEvent{.ranks = 2, .hosts = {"a", "b"}, .oracle = false});
  log.write(StepEvent{.step = 1, .loss = 0.1});
  log.write(EpochEvent{.epoch = 1, .step = 1, .valid_perplexity = Schedule::kInfinity, .valid_bleu_4 = 2.5});
  const std::string kept = text();
  log.write(SkipEvent{2, 1});
  log.write(EpochEvent{.epoch = 2, .step = 2});
  std::ofstream(run.events_file(), std::ios::app) << R"({"event": "step", "st)";

  const EventLog resumed(run, {.step = 1, .schedule = {.epochs = 1}});
  EXPECT_EQ(text(), kept);
  EXPECT_THAT(kept, HasSubstr(R"("job_id": null)"));
}

TEST(TrainingState, IsFinishedByTheScheduleOrEitherLimit) {
  const TrainingState state{.step = 5, .schedule = {.epochs = 2}};
  EXPECT_EQ(state.finish({.max_epochs = 0}), Finish::kNotYet);
  EXPECT_EQ(state.finish({.max_epochs = 3, .max_steps = 6}), Finish::kNotYet);
  EXPECT_EQ(state.finish({.max_epochs = 2, .max_steps = 5}), Finish::kMaxEpochs);
  EXPECT_EQ(state.finish({.max_steps = 5}), Finish::kMaxSteps);
  EXPECT_EQ(TrainingState{.schedule = {.rises = 2}}.finish({}), Finish::kPerplexity);
}

}  // namespace
}  // namespace polymath
