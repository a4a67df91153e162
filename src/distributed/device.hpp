#pragma once

#include <string>

#include "distributed/device_settings.hpp"
#include "distributed/world.hpp"

namespace polymath {

/// Gives this rank its device, threads and kernels. Call it before building a model. Returns "cpu" or "cuda".
std::string claim_device(World& world, const DeviceSettings& settings);

}  // namespace polymath
