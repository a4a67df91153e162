#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "common/settings.hpp"

namespace polymath {

class Model;
struct Lexicon;

/// A model's settings, and the way from them to the model.
class ModelRecipe {
 public:
  ModelRecipe() = default;
  ModelRecipe(const ModelRecipe&) = default;
  ModelRecipe& operator=(const ModelRecipe&) = default;
  virtual ~ModelRecipe() = default;

  virtual void declare(Settings& settings) = 0;
  /// Its weights are zero until they are initialized or loaded.
  virtual std::shared_ptr<Model> build(const Lexicon& lexicon) const = 0;
};

std::vector<std::string_view> model_names();
/// Null for an unknown name.
std::unique_ptr<ModelRecipe> recipe_for(std::string_view name);

}  // namespace polymath
