#pragma once

#include <optional>
#include <string>

#include "configuration/configuration.hpp"
#include "models/model.hpp"
#include "runs/run_writer.hpp"
#include "sharding/pack.hpp"
#include "training/optimizer.hpp"

namespace polymath {

/// Keeps a run's events and checkpoints. Until `open`, which only the first rank calls, it does nothing.
class Recorder {
 public:
  Recorder(const Configuration& configuration, const Pack& pack, Model& model, const Optimizer& optimizer)
      : configuration_(configuration),
        pack_(pack),
        parameters_(model.parameters()),
        base_(model.base_record()),
        writes_lookups_(model.writes_lookups()),
        optimizer_(optimizer) {}

  /// Locks the folder. Loads the weights and moments of the newest whole checkpoint, if there is one.
  std::optional<TrainingState> open(const Path& run);
  void begin(const TrainingState& state, const StartEvent& start);
  /// It may keep only some steps' events. Throws if a checkpoint could not be written, or the lock was lost.
  void log(const Event& event);

  /// Starts writing in the background, from the live weights and moments, unless this state is saved already.
  void save(const TrainingState& state, bool is_best);
  /// Call it before changing those.
  void release_buffers();
  void wait();

 private:
  const Configuration& configuration_;
  const Pack& pack_;
  const ParameterSet& parameters_;
  BaseRecord base_;
  bool writes_lookups_;
  const Optimizer& optimizer_;
  std::string saved_state_;
  std::optional<RunWriter> writer_;
};

}  // namespace polymath
