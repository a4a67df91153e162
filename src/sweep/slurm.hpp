#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sweep/sweep.hpp"

namespace polymath::sweep {

/// Whether this machine has Slurm's commands, and a cluster for them.
bool has_slurm();

struct QueuedJob {
  std::string id;
  bool running;
  std::string reason;  ///< for waiting
};

/// Of the jobs that TrialFolder::job names, those that Slurm still holds. Throws if it does not answer, since
/// to guess would be to submit a trial twice.
std::map<std::string, QueuedJob> read_queue(const std::set<std::string>& jobs);

/// Where such a job's own output goes.
Path log_of(const Sweep& sweep, const std::string& job);

struct Resources {
  int64_t at_once = 4;
  std::optional<int64_t> ranks;  ///< a node; by default the site's, or one without Slurm
  std::vector<std::string> sbatch_options;
};

/// An array with a task for each of some trials.
class JobArray {
 public:
  JobArray(const Sweep& sweep, const std::vector<Trial>& trials, const Resources& resources);

  /// The sbatch command, quoted for a shell.
  std::string describe() const;
  /// Returns the job's id.
  std::string submit() const;

 private:
  std::string run_submit(const std::string& mode) const;

  std::string name_;
  std::vector<TrialFolder> folders_;
  std::vector<std::string> words_;
  Path logs_;
};

}  // namespace polymath::sweep
