#pragma once

#include "configuration/configuration.hpp"
#include "distributed/world.hpp"

namespace polymath {

struct TrainingFiles {
  Path pack;
  Path run;
  std::optional<Path> earlier_run;  ///< or its model file, whose weights a new run starts from
};

/// Starts or resumes a run, and trains until it is over or must stop.
ExitStatus train(World& world, const Configuration& configuration, const TrainingFiles& files);

}  // namespace polymath
