#include "sweep/status.hpp"

#include <fmt/ranges.h>

#include "checkpoints/lock.hpp"
#include "runs/run_folder.hpp"
#include "sweep/slurm.hpp"

namespace polymath::sweep {
namespace {

constexpr std::array<std::string_view, 5> kStateNames = {"waiting", "running", "requeued", "done", "failed"};

Status status_of(const Sweep& sweep, const Trial& trial, const std::map<std::string, QueuedJob>& queue,
                 bool runs_here) {
  if (!trial.error.empty()) return {State::kFailed, trial.error};
  const TrialFolder folder = sweep.folder_of(trial);
  if (exists(folder.scores())) return {State::kDone};
  const auto job = read_if_present(folder.job());
  const auto note = read_if_present(folder.note());
  const bool started = note == TrialFolder::kStarted;
  const bool stopped = note == TrialFolder::kStopped;
  const bool failed = note && !started && !stopped;

  if (const auto found = queue.find(job.value_or("")); found != queue.end()) {
    const auto& [id, running, reason] = found->second;
    if (running && failed) return {State::kFailed, *note, true};
    if (running && !stopped) return {State::kRunning, "job " + id, true};
    return {note ? State::kRequeued : State::kWaiting,
            running || reason == "None" ? "job " + id : fmt::format("job {} ({})", id, reason), true};
  }
  if (RunFolder{folder.run()}.is_training() && (runs_here || job)) return {State::kRunning, "", true};
  if (failed) return {State::kFailed, *note};
  if (job) {
    return {State::kFailed, fmt::format("its job was cancelled, killed or ran out of time; see {}",
                                        log_of(sweep, *job).string())};
  }
  if (runs_here) return {started ? State::kRunning : State::kWaiting, "", true};
  if (started) return {State::kFailed, "the sweep was killed while it ran"};
  return {State::kWaiting, "until the sweep is run again"};
}

}  // namespace

std::vector<Status> statuses_of(const Sweep& sweep, bool runs_here) {
  std::set<std::string> jobs;
  for (const Trial& trial : sweep.trials) {
    const TrialFolder folder = sweep.folder_of(trial);
    if (const auto job = read_if_present(folder.job()); job && !exists(folder.scores())) jobs.insert(*job);
  }
  // The queue first: a job that leaves it meanwhile has left its result.
  const auto queue = read_queue(jobs);
  std::vector<Status> statuses;
  statuses.reserve(sweep.trials.size());
  for (const Trial& trial : sweep.trials) statuses.push_back(status_of(sweep, trial, queue, runs_here));
  return statuses;
}

Table status_table(const Sweep& sweep, const std::vector<Status>& statuses) {
  Table table = {{"variant", "seed", "state", "folder", "detail"}};
  for (size_t index = 0; index < statuses.size(); ++index) {
    const Trial& trial = sweep.trials[index];
    table.push_back({trial.variant, std::to_string(trial.seed),
                     std::string(kStateNames[static_cast<size_t>(statuses[index].state)]), trial.name,
                     statuses[index].detail});
  }
  return table;
}

std::string count_states(const std::vector<Status>& statuses) {
  std::vector<std::string> counts;
  for (size_t state = 0; state < kStateNames.size(); ++state) {
    const auto count = std::ranges::count(statuses, static_cast<State>(state), &Status::state);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, kStateNames[state]));
  }
  return fmt::to_string(fmt::join(counts, ", "));
}

std::string describe_status(const Sweep& sweep, const std::vector<Status>& statuses) {
  return fmt::format("{}\n{}\n", as_text(status_table(sweep, statuses)), count_states(statuses));
}

std::string describe_status(const Path& folder) {
  const Sweep sweep = Sweep::load(folder);
  return describe_status(sweep, statuses_of(sweep, is_being_run(sweep)));
}

bool is_being_run(const Sweep& sweep) { return FolderLock::seems_held(sweep.folder); }

}  // namespace polymath::sweep
