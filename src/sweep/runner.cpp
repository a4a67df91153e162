#include "sweep/runner.hpp"

#include <algorithm>

#include "checkpoints/lock.hpp"
#include "common/log.hpp"
#include "sweep/status.hpp"
#include "sweep/trial.hpp"

namespace polymath::sweep {
namespace {

std::vector<Trial> unfinished(const Sweep& sweep, bool runs_here) {
  const std::vector<Status> statuses = statuses_of(sweep, runs_here);
  std::vector<Trial> trials;
  for (size_t index = 0; index < statuses.size(); ++index) {
    if (statuses[index].state != State::kDone && !statuses[index].in_hand &&
        sweep.trials[index].objection.empty())
      trials.push_back(sweep.trials[index]);
  }
  return trials;
}

void show_plan(const Sweep& sweep, const RunOptions& options, bool local) {
  const std::vector<Trial> trials = unfinished(sweep, is_being_run(sweep));
  fmt::print("Would {} {} of {} trials{}\n", local ? "run" : "submit", trials.size(), sweep.trials.size(),
             local ? " on this machine" : "");
  for (const Trial& trial : trials) fmt::print("  {}, seed {}\n", trial.variant, trial.seed);
  for (const Trial& trial : sweep.trials) {
    if (!trial.objection.empty()) log::warn("{}, seed {}: {}", trial.variant, trial.seed, trial.objection);
  }
  if (!local && !trials.empty()) fmt::print("{}\n", JobArray(sweep, trials, options.resources).describe());
}

/// Returns whether it got to the end.
bool run_here(const Sweep& sweep, const std::vector<Trial>& trials, const RunOptions& options) {
  int64_t number = 0;
  for (const Trial& trial : trials) {
    const TrialFolder folder = sweep.folder_of(trial);
    log::info("trial {} of {}: {}, seed {}; its log is {}", ++number, trials.size(), trial.variant,
              trial.seed, folder.log().string());
    // A trial that stops by itself, at train.max_minutes, has no queue to go back to.
    for (ExitStatus status = kRequeue; status == kRequeue;) {
      if (options.wants_to_stop()) return false;
      status = run_trial(folder, options.resources.ranks.value_or(1), options.wants_to_stop);
    }
  }
  return true;
}

}  // namespace

ExitStatus run_sweep(const Sweep& sweep, const RunOptions& options) {
  const bool local = options.local || !has_slurm();
  // What Slurm cannot take is refused before anything is written.
  if (!local) JobArray(sweep, sweep.trials, options.resources).describe();
  if (options.dry_run) {
    show_plan(sweep, options, local);
    return kFinished;
  }
  std::error_code error;
  std::filesystem::create_directories(sweep.folder, error);
  if (error) refuse("cannot make the sweep's folder {}: {}", sweep.folder.string(), error.message());
  const FolderLock lock(sweep.folder);
  sweep.save();
  const std::vector<Trial> trials = unfinished(sweep, false);
  for (const Trial& trial : trials) prepare(sweep.folder_of(trial), trial);

  bool stopped = false;
  if (trials.empty()) {
    log::info("no trial is left to start");
  } else if (local) {
    stopped = !run_here(sweep, trials, options);
  } else {
    log::info("submitted {} trial(s) as job {}", trials.size(),
              JobArray(sweep, trials, options.resources).submit());
  }
  const std::vector<Status> statuses = statuses_of(sweep, false);
  fmt::print("{}", describe_status(sweep, statuses));
  if (stopped) return kRequeue;
  return std::ranges::count(statuses, State::kFailed, &Status::state) > 0 ? kFailed : kFinished;
}

}  // namespace polymath::sweep
