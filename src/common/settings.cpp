#include "common/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "common/json.hpp"
#include "common/text.hpp"

namespace polymath {

Setting& Setting::within(double low, double high) {
  least = low;
  most = high;
  return *this;
}

Setting& Setting::one_of(std::vector<std::string_view> values) {
  choices = std::move(values);
  return *this;
}

Setting& Setting::may_change_on_resume() {
  binds_run = false;
  return *this;
}

std::string Setting::spelling() const {
  if (const auto* flag = std::get_if<bool*>(&field)) return **flag ? "true" : "false";
  return std::visit([](const auto* value) { return to_json(*value); }, field);
}

std::string Setting::objection() const {
  if (const auto* text = std::get_if<std::string*>(&field)) {
    if (choices.empty() || std::ranges::find(choices, **text) != choices.end()) return "";
    return fmt::format("must be one of {}, not {}", fmt::join(choices, ", "), quote(**text));
  }
  if (std::holds_alternative<bool*>(field)) return "";
  const auto* whole = std::get_if<int64_t*>(&field);
  const double number = whole != nullptr ? static_cast<double>(**whole) : *std::get<double*>(field);
  if (number >= least && number <= most) return "";
  if (most == std::numeric_limits<double>::max())
    return fmt::format("must be at least {}, not {}", least, number);
  return fmt::format("must be from {} to {}, not {}", least, most, number);
}

std::string Settings::binding_json() const {
  JsonObject json;
  for (const Setting& setting : all_) {
    if (setting.binds_run) json.add(setting.key, setting.spelling());
  }
  return json.text();
}

std::vector<std::string> Settings::changes_since(const std::string& binding) const {
  const JsonDocument json(binding, "a run's settings");
  std::vector<std::string> changes;
  for (const Setting& setting : all_) {
    const auto stored = json.root().find(setting.key);
    const std::string& before = stored ? stored->string() : setting.default_spelling;
    if (setting.binds_run && before != setting.spelling()) {
      changes.push_back(fmt::format("{} was {} and is now {}", setting.key, before, setting.spelling()));
    }
  }
  return changes;
}

std::string Settings::to_toml() const {
  std::map<std::string, std::string> sections;
  for (const Setting& setting : all_) {
    const size_t dot = setting.key.find('.');
    sections[setting.key.substr(0, dot)] +=
        fmt::format("{} = {}\n", setting.key.substr(dot + 1), setting.spelling());
  }
  std::string toml;
  for (const auto& [name, lines] : sections)
    toml += fmt::format("{}[{}]\n{}", toml.empty() ? "" : "\n", name, lines);
  return toml;
}

}  // namespace polymath
