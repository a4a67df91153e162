#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "sharding/plan.hpp"

namespace polymath::sweep {

/// One variant with one seed: `train`, then `evaluate`.
struct Trial {
  std::string variant;
  int64_t seed = 0;
  std::string name;   ///< of its folder; ends in a hash of all that affects the result
  std::string error;  ///< why its settings are refused, if they are
  Path pack;
  std::string fingerprint;
  std::string split;
  Path vectors;  ///< for the Embed scores; may be empty
  DataSettings data;
  std::string configuration;  ///< resolved, as TOML; a sweep's record leaves it to the trial's folder

  std::string label() const { return variant + ", seed " + std::to_string(seed); }
  std::string to_json() const;
  static Trial from_json(const Json& json);
};

/// The files of a trial.
struct TrialFolder {
  Path path;

  Path description() const { return path / "trial.json"; }
  Path configuration() const { return path / "config.toml"; }
  Path run() const { return path / "run"; }
  Path log() const { return path / "log"; }
  Path answers() const { return path / "answers.jsonl"; }
  Path overlaps() const { return path / "overlaps.json"; }
  /// Written last, so a trial that has it is done.
  Path scores() const { return path / "scores.json"; }
  /// The name and array index of its latest Slurm job.
  Path job() const { return path / "job"; }
  /// The state of the latest attempt: kStarted, kStopped, or the reason that it failed.
  Path note() const { return path / "note"; }

  static constexpr std::string_view kStarted = "started";
  static constexpr std::string_view kStopped = "stopped";
};

/// The trials of a sweep file, as of its last run.
struct Sweep {
  Path folder;
  std::string baseline;
  std::vector<Trial> trials;

  TrialFolder folder_of(const Trial& trial) const { return {folder / "trials" / trial.name}; }
  bool is_done(const Trial& trial) const { return trial.error.empty() && exists(folder_of(trial).scores()); }
  /// In the order of the file.
  std::vector<std::string> variants() const;
  void refuse_unknown_baseline(std::string_view place) const;

  static Path record_in(const Path& folder) { return folder / "sweep.json"; }
  void save() const;
  static Sweep load(const Path& folder);
};

/// Where a sweep file's trials go without --out.
inline Path default_folder(const Path& file) { return "runs" / file.stem(); }
/// The folder of a sweep, given that folder, the sweep's file or its name.
Path find_folder(const Path& name);

/// The size limit of a sweep's own files.
inline constexpr size_t kLargestRecord = 256U << 20U;

}  // namespace polymath::sweep
