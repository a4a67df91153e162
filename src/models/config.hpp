#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "common/settings.hpp"
#include "samples/input_limits.hpp"

namespace polymath {

class Model;
struct Lexicon;

/// A model's settings, and the way from them to the model.
class ModelConfig {
 public:
  ModelConfig() = default;
  ModelConfig(const ModelConfig&) = default;
  ModelConfig& operator=(const ModelConfig&) = default;
  virtual ~ModelConfig() = default;

  virtual void declare(Settings& settings) = 0;
  virtual InputLimits limits() const = 0;
  /// Its weights are zero until they are initialized or loaded.
  virtual std::shared_ptr<Model> build(const Lexicon& lexicon) const = 0;
};

std::vector<std::string_view> model_names();
/// Null for an unknown name.
std::unique_ptr<ModelConfig> config_for(std::string_view name);

}  // namespace polymath
