#pragma once

#include "common/errors.hpp"
#include "sweep/process.hpp"
#include "sweep/sweep.hpp"

namespace polymath::sweep {

/// Readies a trial's folder for a new attempt. Its run stays, to be resumed.
void prepare(const TrialFolder& folder, const Trial& trial);

/// Trains and scores a prepared trial, and notes in its folder how that ended.
ExitStatus run_trial(const TrialFolder& folder, int64_t ranks, const StopWish& wants_to_stop);

/// The same for the one of `trials` that this task of a Slurm array stands for.
ExitStatus run_task(const Path& sweep, const std::vector<std::string>& trials, const StopWish& wants_to_stop);

}  // namespace polymath::sweep
