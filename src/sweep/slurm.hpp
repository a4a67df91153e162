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
/// a guess could submit a trial twice.
std::map<std::string, QueuedJob> read_queue(const std::set<std::string>& jobs);

/// Where such a job's own output goes.
Path log_of(const Sweep& sweep, const std::string& job);

struct Resources {
  int64_t at_once = 4;
  std::optional<int64_t> ranks;  ///< per node; by default the site's, or one without Slurm
  std::vector<std::string> sbatch_options;
};

/// The sbatch command for a job array with a task for each trial, quoted for a shell.
std::string describe_array(const Sweep& sweep, const std::vector<Trial>& trials, const Resources& resources);
/// Submits that array, and returns its job id.
std::string submit_array(const Sweep& sweep, const std::vector<Trial>& trials, const Resources& resources);

}  // namespace polymath::sweep
