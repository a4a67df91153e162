#pragma once

#include "common/errors.hpp"
#include "sweep/sweep_file.hpp"

namespace polymath::sweep {

struct RunOptions : PlanOptions {
  bool local = false;  ///< even where there is Slurm
  bool dry_run = false;
};

/// Submits the trials of the sweep file `name` that are neither done nor active, or runs them here one after
/// another. Then prints the status.
ExitStatus run_sweep(const Path& name, const Path& folder, const RunOptions& options);

/// Trains and scores a prepared trial, and records the outcome in its folder.
ExitStatus run_trial(const TrialFolder& folder, int64_t ranks);

/// Runs the one of `trials` that belongs to this task of a Slurm array.
ExitStatus run_task(const Path& sweep, const std::vector<std::string>& trials);

}  // namespace polymath::sweep
