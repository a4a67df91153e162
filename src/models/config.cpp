#include "models/config.hpp"

#include <array>

#include "models/kokhan/config.hpp"
#include "models/mske/config.hpp"
#include "models/weave/config.hpp"

namespace polymath {
namespace {

struct Registered {
  std::string_view name;
  std::unique_ptr<ModelConfig> (*make)();
};

template <class Config>
std::unique_ptr<ModelConfig> make() {
  return std::make_unique<Config>();
}

constexpr std::array kModels = {Registered{"mske", make<mske::Config>},
                                Registered{"kokhan", make<kokhan::Config>},
                                Registered{"weave", make<weave::Config>}};

}  // namespace

std::vector<std::string_view> model_names() {
  std::vector<std::string_view> names;
  names.reserve(kModels.size());
  for (const Registered& model : kModels) names.push_back(model.name);
  return names;
}

std::unique_ptr<ModelConfig> config_for(std::string_view name) {
  for (const Registered& model : kModels) {
    if (model.name == name) return model.make();
  }
  return nullptr;
}

}  // namespace polymath
