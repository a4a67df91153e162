#pragma once

#include "inference/loaded_run.hpp"

namespace polymath {

struct ExportOptions : RunOptions {
  Path out;
  std::optional<Path> data;  ///< whose prompts are written too
  std::string split = "test";
};

/// Writes a run of `lm` as a Hugging Face folder, whole or not at all.
void export_run(World& world, const ExportOptions& options);

}  // namespace polymath
