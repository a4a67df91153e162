#pragma once

#include "common/errors.hpp"
#include "sweep/process.hpp"
#include "sweep/slurm.hpp"

namespace polymath::sweep {

struct RunOptions {
  Resources resources;
  bool local = false;  ///< even where there is Slurm
  bool dry_run = false;
  StopWish wants_to_stop;
};

/// Submits the trials that are neither done nor in a job's hands, or runs them here one after another. Then
/// it prints the status.
ExitStatus run_sweep(const Sweep& sweep, const RunOptions& options);

}  // namespace polymath::sweep
