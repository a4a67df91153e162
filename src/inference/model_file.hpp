#pragma once

#include <string>
#include <vector>

#include "checkpoints/archive.hpp"
#include "configuration/configuration.hpp"
#include "runs/run_folder.hpp"
#include "samples/lexicon.hpp"

namespace polymath {

/// A trained model on disk.
struct ModelFile {
  /// Of a run folder, the best model or else the newest checkpoint.
  explicit ModelFile(const Path& run_or_file);

  /// As it was trained, but for the KEY=VALUE `overrides`.
  Configuration configuration(std::vector<std::string> overrides = {}) const;
  /// With its weights.
  std::shared_ptr<Model> load(const ModelConfig& config) const;

  ArchiveReader archive;
  RunIdentity identity;
  Lexicon lexicon;
};

}  // namespace polymath
