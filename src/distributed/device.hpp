#pragma once

#include <cstdint>
#include <string>

#include "common/settings.hpp"
#include "distributed/world.hpp"

namespace polymath {

struct DeviceSettings {
  std::string device = "auto";        ///< a GPU if the build and every rank have one
  int64_t threads = 0;                ///< of a rank; 0 is its share of the cores
  std::string kernels = "auto";       ///< tuned on a CPU, plain on a GPU
  std::string precision = "float32";  ///< or "bfloat16", for a training step's products; weights stay float32
  bool cuda_graphs = false;

  void declare(Settings& settings);
};

/// Gives this rank its device, threads and kernels. Call it before building a model. Returns "cpu" or "cuda".
std::string claim_device(World& world, const DeviceSettings& settings);

}  // namespace polymath
