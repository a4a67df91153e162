#pragma once

#include <string>
#include <vector>

#include "sweep/sweep.hpp"
#include "sweep/table.hpp"

namespace polymath::sweep {

enum class State : uint8_t { kWaiting, kRunning, kRequeued, kDone, kFailed };

struct Status {
  State state;
  std::string detail;
  bool active = false;  ///< queued or running, so it must not be started again
};

/// Of each trial. `runs_here` is whether another process is running the sweep without Slurm.
std::vector<Status> statuses_of(const Sweep& sweep, bool runs_here);

/// A row for each trial.
Table status_table(const Sweep& sweep, const std::vector<Status>& statuses);
/// Such as "3 done, 1 failed".
std::string count_states(const std::vector<Status>& statuses);
/// Both, as text.
std::string describe_status(const Sweep& sweep, const std::vector<Status>& statuses);

/// The same, of the sweep in a folder.
std::string describe_status(const Path& folder);

bool is_being_run(const Sweep& sweep);

}  // namespace polymath::sweep
