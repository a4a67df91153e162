#include "sweep/slurm.hpp"

#include <fmt/ranges.h>

#include <random>
#include <sstream>

#include "common/errors.hpp"
#include "common/installation.hpp"
#include "common/text.hpp"
#include "sweep/process.hpp"

// Jobs are found by a name chosen before submission, not by their id: a sweep may be killed before it learns
// the id, and Slurm reuses ids.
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

std::string new_job_name() { return fmt::format("sweep-{:08x}", std::random_device()()); }

/// Runs cluster/submit for a job array, and returns its output.
std::string run_submit(const Sweep& sweep, const std::vector<Trial>& trials, const Resources& resources,
                       const std::string& name, const char* mode) {
  const Path logs = fs::absolute(log_of(sweep, name)).parent_path();
  std::vector<std::string> words = {(shipped_files() / "cluster/submit").string(), mode};
  words.insert(words.end(), resources.sbatch_options.begin(), resources.sbatch_options.end());
  if (resources.ranks) words.push_back(fmt::format("--ntasks-per-node={}", *resources.ranks));
  words.insert(words.end(),
               {fmt::format("--array=0-{}%{}", trials.size() - 1, resources.at_once), "--job-name=" + name,
                fmt::format("--output={}/{}_%a.log", as_pattern(logs), name), "--", "sweep", "task",
                fs::absolute(sweep.folder).string()});
  for (const Trial& trial : trials) words.push_back("--trial=" + trial.name);

  const auto result = Process{words}.run();
  if (result.status == Process::kNotFound && result.errors.empty())
    fail("cannot run {}; set POLYMATH_ROOT to the checkout", words.front());
  if (result.status != 0) fail("the trials were not submitted: {}", trim(result.errors));
  return std::string(trim(result.output));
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

std::string describe_array(const Sweep& sweep, const std::vector<Trial>& trials, const Resources& resources) {
  return run_submit(sweep, trials, resources, new_job_name(), "--dry-run");
}

std::string submit_array(const Sweep& sweep, const std::vector<Trial>& trials, const Resources& resources) {
  const std::string name = new_job_name();
  fs::create_directories(log_of(sweep, name).parent_path());
  for (size_t index = 0; index < trials.size(); ++index)
    write_file(sweep.folder_of(trials[index]).job(), fmt::format("{}_{}", name, index));
  try {
    return run_submit(sweep, trials, resources, name, "--parsable");
  } catch (const std::exception&) {
    // An sbatch that timed out may still have queued the job.
    if (read_queue({name}).empty()) {
      for (const Trial& trial : trials) fs::remove(sweep.folder_of(trial).job());
    }
    throw;
  }
}

}  // namespace polymath::sweep
