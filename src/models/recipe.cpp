#include "models/recipe.hpp"

#include <array>

#include "models/kokhan/recipe.hpp"
#include "models/mske/recipe.hpp"
#include "models/weave/recipe.hpp"

namespace polymath {
namespace {

struct Registered {
  std::string_view name;
  std::unique_ptr<ModelRecipe> (*make)();
};

template <class Recipe>
std::unique_ptr<ModelRecipe> make() {
  return std::make_unique<Recipe>();
}

constexpr std::array kModels = {Registered{"mske", make<mske::Recipe>},
                                Registered{"kokhan", make<kokhan::Recipe>},
                                Registered{"weave", make<weave::Recipe>}};

}  // namespace

std::vector<std::string_view> model_names() {
  std::vector<std::string_view> names;
  names.reserve(kModels.size());
  for (const Registered& model : kModels) names.push_back(model.name);
  return names;
}

std::unique_ptr<ModelRecipe> recipe_for(std::string_view name) {
  for (const Registered& model : kModels) {
    if (model.name == name) return model.make();
  }
  return nullptr;
}

}  // namespace polymath
