#pragma once

#include <memory>
#include <optional>

#include "configuration/configuration.hpp"
#include "runs/events.hpp"
#include "sharding/pack.hpp"
#include "training/optimizer.hpp"

namespace polymath {

/// Keeps a run's events and checkpoints. Only the first rank writes; the others have this one, which does
/// nothing.
class Recorder {
 public:
  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  virtual ~Recorder() = default;

  /// Loads the weights and moments of the newest whole checkpoint, if the run has one.
  virtual std::optional<TrainingState> restore() { return std::nullopt; }
  virtual void begin(const TrainingState& /*state*/, const StartEvent& /*start*/) {}
  /// It may keep only some steps' events. Throws if a checkpoint could not be written, or the lock was lost.
  virtual void log(const Event& /*event*/) {}
  /// Starts writing in the background, from the live weights and moments, unless this state is saved already.
  virtual void save(const TrainingState& /*state*/, bool /*is_best*/) {}
  /// Call it before changing those.
  virtual void release_buffers() {}
  virtual void wait() {}
};

/// The one that writes. It takes the folder's lock.
std::unique_ptr<Recorder> record_into(const Path& run, const Configuration& configuration, const Pack& pack,
                                      const ParameterSet& parameters, const Optimizer& optimizer);

}  // namespace polymath
