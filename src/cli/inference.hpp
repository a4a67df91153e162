#pragma once

#include <memory>
#include <optional>

#include "cli/arguments.hpp"
#include "corpus/knowledge_files.hpp"
#include "decoding/passes.hpp"
#include "training/job.hpp"
#include "training/trained.hpp"

// What the commands that use a trained model share.
namespace polymath {

/// A run's model, with the configuration that it was trained by.
struct LoadedRun {
  /// `overrides` may change only what does not shape the model.
  LoadedRun(World& world, const Path& run, std::vector<std::string> overrides);

  TrainedModel file;
  std::unique_ptr<Configuration> configuration;
  std::shared_ptr<Model> model;
};

struct InferenceOptions {
  Path run;
  Path data;
  std::string split = "test";
  std::optional<int64_t> beam;
  std::vector<std::string> overrides;
  KnowledgeFiles knowledge;

  void declare(Arguments& arguments);
  void declare_without_data(Arguments& arguments);
  std::vector<std::string> all_overrides() const;
  /// Every file that is read.
  std::vector<Path> inputs(const LoadedRun& loaded) const;
};

/// The samples of a split that a run's configuration keeps.
struct SelectedData {
  SelectedData(const InferenceOptions& options, const LoadedRun& run);

  std::unique_ptr<Dataset> dataset;
  std::vector<int64_t> samples;
};

/// Refuses, before any search, an output that cannot be written or that is one of the inputs.
void check_output(const World& world, const Path& out, const std::vector<Path>& inputs);

}  // namespace polymath
