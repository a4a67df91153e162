#pragma once

#include <optional>

#include "checkpoints/lock.hpp"
#include "checkpoints/store.hpp"
#include "common/stopwatch.hpp"
#include "sharding/pack.hpp"
#include "training/job.hpp"
#include "training/metrics_log.hpp"
#include "training/optimizer.hpp"

namespace polymath {

/// All that a run keeps on disk. Only the first rank has one.
class RunFolder {
 public:
  /// Takes the lock. Until `begin`, nothing else is written, and a folder that was made for it goes again.
  RunFolder(const Path& path, const Configuration& configuration, const Pack& pack,
            const ParameterSet& parameters, const Optimizer& optimizer);

  /// Loads the newest whole checkpoint, if the run has one. Refuses the run of another model or pack.
  std::optional<TrainingState> restore();
  /// Records the configuration and this start.
  void begin(const TrainingState& state, JsonObject start);
  void log(JsonObject event);

  /// Starts writing in the background, from the live weights and moments.
  void save(const TrainingState& state, bool is_best);
  /// Call it before changing those.
  void let_go();
  /// Throws if a checkpoint could not be written, or the lock was lost.
  void check();
  void wait() { store_.wait(); }

 private:
  /// Removes the folders that it made if they are still empty.
  struct MadeFolders {
    explicit MadeFolders(const Path& path);
    MadeFolders(const MadeFolders&) = delete;
    MadeFolders& operator=(const MadeFolders&) = delete;
    ~MadeFolders();
    std::vector<Path> made;
  };

  void refuse_another_run(const std::string& identity_json) const;
  std::string identity() const;

  Path path_;
  const Configuration& configuration_;
  const Pack& pack_;
  const ParameterSet& parameters_;
  const Optimizer& optimizer_;
  bool peers_;
  MadeFolders folders_;
  FolderLock lock_;
  Stopwatch since_confirmed_;
  std::optional<MetricsLog> metrics_;
  CheckpointStore store_;  // last, so that a write in progress ends before the lock goes
};

}  // namespace polymath
