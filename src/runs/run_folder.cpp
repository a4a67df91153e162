#include "runs/run_folder.hpp"

#include "checkpoints/lock.hpp"
#include "common/configuration.hpp"
#include "common/json_record.hpp"
#include "common/lines.hpp"

namespace polymath {

std::string TrainingState::to_json() const { return json_of(*this).text(); }

TrainingState TrainingState::from_json(const std::string& text) {
  const JsonDocument json(text, "a checkpoint's state");
  return record_from<TrainingState>(json.root());
}

std::string RunIdentity::to_json() const { return json_of(*this).add_json("settings", settings).text(); }

RunIdentity RunIdentity::from_json(const std::string& text, const Path& file) {
  const JsonDocument json(text, file.string());
  auto identity = record_from<RunIdentity>(json.root());
  identity.settings = json.root().at("settings").dump();
  return identity;
}

RunFolder RunFolder::around(const Path& model_file) {
  const Path folder = absolute(model_file).parent_path();
  return {folder == CheckpointStore::folder_of(folder.parent_path()) ? folder.parent_path() : folder};
}

std::optional<RunIdentity> RunFolder::identity() const {
  if (!exists(identity_file())) return std::nullopt;
  return RunIdentity::from_json(read_file(identity_file(), kLongestLine), identity_file());
}

std::optional<Path> RunFolder::model_file() const {
  if (exists(CheckpointStore::best_of(path))) return CheckpointStore::best_of(path);
  const std::vector<Path> checkpoints = CheckpointStore::list(path);
  return checkpoints.empty() ? std::nullopt : std::optional(checkpoints.front());
}

bool RunFolder::is_training() const { return FolderLock::seems_held(path); }

std::optional<RunIdentity> identity_of_model(const RunFolder& run) {
  std::vector<Path> files = CheckpointStore::list(run.path);
  files.push_back(CheckpointStore::best_of(run.path));
  for (const Path& file : files) {
    try {
      if (exists(file)) return RunIdentity::from_json(ArchiveReader(file).text("identity"), file);
    } catch (const InputError&) {
      continue;  // resuming reports it
    }
  }
  return std::nullopt;
}

// The lock comes first: a run that ends meanwhile has left its last checkpoint.
RunStatus::RunStatus(const RunFolder& run) : is_training(run.is_training()) {
  if (const Path file = run.configuration_file(); exists(file)) {
    Settings keys;
    settings.emplace().declare(keys);
    apply_configuration(keys, read_toml_text(file), file.string(), {}, UnknownKeys::kIgnore);
  }
  const auto add = [&](const Path& file) {
    std::optional<TrainingState> state;
    std::error_code gone;  // a live run may remove a file at any moment
    const uintmax_t bytes = file_size(file, gone);
    try {
      state = TrainingState::from_json(ArchiveReader(file).text("state"));
    } catch (const InputError&) {
      if (!exists(file)) return state;
    }
    files.push_back({file, bytes, state});
    return state;
  };
  best = add(CheckpointStore::best_of(run.path));
  for (const Path& checkpoint : CheckpointStore::list(run.path)) {
    if (const auto state = add(checkpoint); !newest) newest = state;
  }
  if (newest && settings) finish = newest->finish(*settings);
}

}  // namespace polymath
