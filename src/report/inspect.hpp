#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/files.hpp"
#include "samples/input_limits.hpp"

namespace polymath::report {

struct InspectOptions {
  Path path;  ///< a pack, or a run folder
  std::string split = "train";
  std::optional<int64_t> sample;
  std::optional<InputLimits> limits;  ///< of a model, within which to show a pack
};

/// A pack's statistics and one sample, or `describe_run` for a run.
std::string inspect(const InspectOptions& options);

/// Progress, the best epoch and the checkpoints. The run may be training.
std::string describe_run(const Path& run);

}  // namespace polymath::report
