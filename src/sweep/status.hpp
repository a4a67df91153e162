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

/// A row for each variant, from its finished trials.
struct Results {
  Table scores;
  Table comparison;  ///< with the baseline; empty if no variant can be compared
  bool oracle = false;
};

/// `oracle_mark` follows the name of a variant whose knowledge was an oracle.
Results results_of(const Sweep& sweep, const char* oracle_mark);
/// `format` is text, csv or markdown. An empty `baseline` means the sweep's own.
std::string describe_results(const Path& folder, const std::string& baseline, std::string_view format);

}  // namespace polymath::sweep
