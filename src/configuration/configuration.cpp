#include "configuration/configuration.hpp"

#include "common/errors.hpp"

namespace polymath {

Configuration::Configuration(const std::string& toml, const std::string& source,
                             const std::vector<std::string>& overrides) {
  // The model comes first, since it decides which other keys there are.
  const Setting& name = keys.add("model.name", model_name).one_of(ModelConfig::names());
  apply_configuration(keys, toml, source, overrides, UnknownKeys::kIgnore);
  if (model_name.empty()) refuse("{}: model.name {}", source, name.objection());
  model.choose(model_name);
  model.declare(keys);
  data.declare(keys);
  train.declare(keys);
  device.declare(keys);
  search_keys.declare(keys);
  apply_configuration(keys, toml, source, overrides, UnknownKeys::kRefuse);
}

}  // namespace polymath
