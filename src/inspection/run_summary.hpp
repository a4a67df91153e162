#pragma once

#include <string>

#include "common/files.hpp"
#include "training/settings.hpp"

namespace polymath::inspection {

/// Progress, the best epoch and the checkpoints. It takes no lock and writes nothing, so the run may be
/// training.
std::string describe_run(const Path& run, const TrainSettings& settings);

}  // namespace polymath::inspection
