#include "configuration/configuration.hpp"

#include "common/errors.hpp"
#include "common/installation.hpp"

namespace polymath {

Configuration::Configuration(const std::string& toml, const std::string& source,
                             const std::vector<std::string>& overrides, const std::string& usual_model) {
  // The model comes first, since it decides which other keys there are.
  keys.add("model.name", model_name).one_of(ModelConfig::names());
  apply_configuration(keys, toml, source, {}, UnknownKeys::kIgnore);
  const bool names_model = !model_name.empty();
  if (!names_model) model_name = usual_model;
  apply_configuration(keys, "", source, overrides, UnknownKeys::kIgnore);
  const Path base = shipped_files() / "configs" / ((model_name.empty() ? "default" : model_name) + ".toml");
  const auto apply_default = [&](UnknownKeys unknown) {
    if (!names_model && exists(base))
      apply_configuration(keys, read_toml_text(base), base.string(), {}, unknown);
  };
  apply_default(UnknownKeys::kIgnore);
  model.choose(model_name);
  model.declare(keys);
  data.declare(keys);
  train.declare(keys);
  device.declare(keys);
  search_keys.declare(keys);
  apply_default(UnknownKeys::kRefuse);
  apply_configuration(keys, toml, source, overrides, UnknownKeys::kRefuse);
}

Configuration Configuration::choose(const std::optional<Path>& name,
                                    const std::vector<std::string>& overrides,
                                    const std::string& usual_model) {
  const Path file = choose_configuration(name);
  const bool is_default = file == choose_configuration(std::nullopt);
  return {is_default ? "" : read_toml_text(file), file.string(), overrides, usual_model};
}

}  // namespace polymath
