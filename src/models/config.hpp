#pragma once

#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "models/kokhan/config.hpp"
#include "models/lm/config.hpp"
#include "models/mske/config.hpp"
#include "models/weave/config.hpp"
#include "pretrained/base_record.hpp"

namespace polymath {

/// The settings of one model. Only `build` needs LibTorch.
class ModelConfig {
 public:
  static std::vector<std::string_view> names() {
    return std::apply([](const auto&... each) { return std::vector{each.kName...}; }, All());
  }

  /// Takes the defaults of the model that has one of those names.
  void choose(std::string_view name) {
    std::apply([&](const auto&... each) { ((chosen_ = each.kName == name ? each : chosen_), ...); }, All());
  }

  void declare(Settings& settings) {
    std::visit([&](auto& config) { config.declare(settings); }, chosen_);
  }
  InputLimits limits() const {
    return std::visit([](const auto& config) { return config.limits(); }, chosen_);
  }

  /// Its weights are zero until they are initialized or loaded. A run's `base`, if it has one, is opened
  /// again.
  std::shared_ptr<Model> build(const Lexicon& lexicon, const BaseRecord& base = {}) const {
    const auto build_one = [&](const auto& config) {
      if constexpr (requires { config.base; }) {
        return config.build(lexicon, base);
      } else {
        return config.build(lexicon);
      }
    };
    return std::visit(build_one, chosen_);
  }

 private:
  /// Every model.
  template <template <class...> class List>
  using Configs = List<mske::Config, kokhan::Config, weave::Config, lm::Config>;
  using All = Configs<std::tuple>;

  Configs<std::variant> chosen_;
};

}  // namespace polymath
