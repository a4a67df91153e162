#pragma once

#include <string>
#include <vector>

#include "common/configuration.hpp"
#include "decoding/search_settings.hpp"
#include "distributed/device_settings.hpp"
#include "models/config.hpp"
#include "runs/train_settings.hpp"
#include "sharding/plan.hpp"

namespace polymath {

/// Every setting of a run. It cannot move, since `keys` points into it.
struct Configuration : boost::noncopyable {
  /// Reads TOML, then the KEY=VALUE `overrides`. Errors name `source` and the line. Settings that name no
  /// model are changes to the shipped ones of the `usual_model`, or else to the default.
  Configuration(const std::string& toml, const std::string& source,
                const std::vector<std::string>& overrides = {}, const std::string& usual_model = "");
  Configuration(const Path& file, const std::vector<std::string>& overrides)
      : Configuration(read_toml_text(file), file.string(), overrides) {}

  /// The one that the user named, or else the default.
  static Configuration choose(const std::optional<Path>& name, const std::vector<std::string>& overrides,
                              const std::string& usual_model);

  /// With the length of an answer settled.
  SearchSettings search() const {
    const InputLimits limits = model.limits();
    return search_keys.for_responses_of(limits.response_words * limits.steps_a_word);
  }

  std::string model_name;
  ModelConfig model;
  DataSettings data;
  TrainSettings train;
  DeviceSettings device;
  SearchSettings search_keys;
  Settings keys;
};

}  // namespace polymath
