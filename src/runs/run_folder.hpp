#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checkpoints/store.hpp"
#include "pretrained/base_record.hpp"
#include "runs/state.hpp"

namespace polymath {

/// What makes a run the same run. It is in run.json and in every model file.
struct RunIdentity {
  std::string version;
  std::string model;
  std::string pack_fingerprint;
  std::optional<std::string> knowledge_fingerprint;
  std::optional<bool> peers;  ///< true if its dialogues name no speakers
  BaseRecord base;
  std::string answering_weights;  ///< the group of arrays to answer with
  std::string settings;           ///< as `Settings::binding_json` gives them

  std::string to_json() const;
  static RunIdentity from_json(const std::string& text, const Path& file);
};
BOOST_DESCRIBE_STRUCT(RunIdentity, (),
                      (version, model, pack_fingerprint, knowledge_fingerprint, peers, base,
                       answering_weights))

/// A run's files, any of which may be missing. It only reads, so the run may be training.
struct RunFolder {
  Path path;

  /// That of a best model or a checkpoint.
  static RunFolder around(const Path& model_file);

  Path identity_file() const { return path / "run.json"; }
  Path configuration_file() const { return path / "config.toml"; }
  Path events_file() const { return path / "metrics.jsonl"; }
  Path knowledge_file() const { return path / "knowledge.h5"; }
  Path tensorboard_folder() const { return path / "tensorboard"; }

  std::optional<RunIdentity> identity() const;
  /// The best model or, before any epoch has ended, the newest checkpoint.
  std::optional<Path> model_file() const;
  bool is_training() const;
};

/// As its first sound model file has it, which is what binds a resume.
std::optional<RunIdentity> identity_of_model(const RunFolder& run);

/// How far a run has come, by its model files.
struct RunStatus {
  explicit RunStatus(const RunFolder& run);

  struct File {
    Path path;
    uintmax_t bytes;
    std::optional<TrainingState> state;  ///< none if it is damaged, or of a later release
  };

  bool is_training;
  std::optional<TrainSettings> settings;
  std::vector<File> files;  ///< the best model, then the checkpoints from the newest
  std::optional<TrainingState> best, newest;
  Finish finish = Finish::kNotYet;
};

}  // namespace polymath
