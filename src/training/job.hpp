#pragma once

#include <string>

#include "decoding/search.hpp"
#include "distributed/device.hpp"
#include "distributed/world.hpp"
#include "models/recipe.hpp"
#include "sharding/plan.hpp"
#include "training/settings.hpp"

namespace polymath {

/// Every setting of a run. It cannot move, since `keys` points into it.
struct Configuration {
  /// `name` is one of `model_names()`.
  explicit Configuration(std::string name);
  Configuration(const Configuration&) = delete;
  Configuration& operator=(const Configuration&) = delete;

  std::string model_name;
  std::unique_ptr<ModelRecipe> model;
  DataSettings data;
  TrainSettings train;
  DeviceSettings device;
  SearchSettings search;
  Settings keys;
};

/// Starts or resumes a run, and trains until it is over or must stop.
ExitStatus train(World& world, const Configuration& configuration, const Path& pack, const Path& run);

}  // namespace polymath
