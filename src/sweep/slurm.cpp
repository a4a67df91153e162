#include "sweep/slurm.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <sstream>

#include "common/errors.hpp"
#include "common/installation.hpp"
#include "common/text.hpp"
#include "sweep/process.hpp"

// A trial knows its job by a name that is chosen before the submission, not by the id that comes after it. So
// a sweep that is killed in between cannot lose sight of a job, and an id that is used again misleads nobody.
namespace polymath::sweep {
namespace fs = std::filesystem;
namespace {

bool is_absent(const Process::Result& squeue) {
  return squeue.status == Process::kNotFound ||
         squeue.errors.find("Could not establish a configuration source") != std::string::npos;
}

/// In sbatch's file patterns, a percent sign is special and a backslash turns all patterns off.
std::string as_pattern(const Path& folder) {
  std::string pattern;
  for (const char letter : folder.string()) {
    if (letter == '\\') refuse("{}: Slurm cannot write logs to a path with a backslash", folder.string());
    pattern.append(letter == '%' ? 2 : 1, letter);
  }
  return pattern;
}

}  // namespace

bool has_slurm() { return !is_absent(Process{{"squeue", "--noheader", "--name=polymath"}}.run()); }

std::map<std::string, QueuedJob> read_queue(const std::set<std::string>& jobs) {
  std::set<std::string> names;
  for (const std::string& job : jobs) names.insert(job.substr(0, job.find('_')));
  if (names.empty()) return {};
  const auto answer = Process{{"squeue", "--noheader", "--all", "--array", "--format=%j_%K %i %T %r",
                               fmt::format("--name={}", fmt::join(names, ","))}}
                          .run();
  if (is_absent(answer)) return {};
  if (answer.status != 0) fail("Slurm does not say which trials it holds: {}", trim(answer.errors));
  std::map<std::string, QueuedJob> queue;
  std::istringstream lines(answer.output);
  for (std::string job, id, state, reason; lines >> job >> id >> state && std::getline(lines, reason);)
    queue[job] = {id, state != "PENDING" && !state.starts_with("REQUEUE"), std::string(trim(reason))};
  return queue;
}

Path log_of(const Sweep& sweep, const std::string& job) { return sweep.folder / "slurm" / (job + ".log"); }

JobArray::JobArray(const Sweep& sweep, const std::vector<Trial>& trials, const Resources& resources)
    : name_(fmt::format("sweep-{:08x}", std::random_device()())),
      words_(resources.sbatch_options),
      logs_(fs::absolute(log_of(sweep, name_)).parent_path()) {
  if (resources.ranks) words_.push_back(fmt::format("--ntasks-per-node={}", *resources.ranks));
  words_.insert(words_.end(),
                {fmt::format("--array=0-{}%{}", trials.size() - 1, resources.at_once), "--job-name=" + name_,
                 fmt::format("--output={}/{}_%a.log", as_pattern(logs_), name_), "--", "sweep", "task",
                 fs::absolute(sweep.folder).string()});
  for (const Trial& trial : trials) {
    folders_.push_back(sweep.folder_of(trial));
    words_.push_back("--trial=" + trial.name);
  }
}

std::string JobArray::run_submit(const std::string& mode) const {
  Process submit{{(shipped_files() / "cluster/submit").string(), mode}};
  submit.words.insert(submit.words.end(), words_.begin(), words_.end());
  const auto result = submit.run();
  if (result.status == Process::kNotFound && result.errors.empty())
    fail("cannot run {}; set POLYMATH_ROOT to the checkout", submit.words.front());
  if (result.status != 0) fail("the trials were not submitted: {}", trim(result.errors));
  return std::string(trim(result.output));
}

std::string JobArray::describe() const { return run_submit("--dry-run"); }

std::string JobArray::submit() const {
  fs::create_directories(logs_);
  for (size_t index = 0; index < folders_.size(); ++index)
    write_file(folders_[index].job(), fmt::format("{}_{}", name_, index));
  try {
    return run_submit("--parsable");
  } catch (const std::exception&) {
    // An sbatch that timed out may have been heard all the same.
    if (read_queue({name_}).empty()) {
      for (const TrialFolder& folder : folders_) fs::remove(folder.job());
    }
    throw;
  }
}

}  // namespace polymath::sweep
