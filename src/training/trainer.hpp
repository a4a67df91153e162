#pragma once

#include "configuration/configuration.hpp"
#include "distributed/world.hpp"

namespace polymath {

/// Starts or resumes a run, and trains until it is over or must stop.
ExitStatus train(World& world, const Configuration& configuration, const Path& pack, const Path& run);

}  // namespace polymath
