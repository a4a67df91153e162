#include "common/configuration.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "common/errors.hpp"
#include "common/installation.hpp"
#include "common/text.hpp"
#include "common/toml.hpp"

namespace polymath {
namespace fs = std::filesystem;
namespace {

/// Null for a key that is ignored.
const Setting* find_setting(const Settings& settings, std::string_view key, std::string_view place,
                            UnknownKeys unknown) {
  std::vector<std::string_view> known;
  for (const Setting& setting : settings.all()) {
    if (setting.key == key) return &setting;
    known.emplace_back(setting.key);
  }
  if (unknown == UnknownKeys::kIgnore) return nullptr;
  refuse("{}: unknown key {}; the nearest known one is '{}'", place, quote(key), nearest(key, known));
}

template <class T>
void store(T& field, const toml::node& value, const std::string& subject) {
  constexpr bool kIsFlag = std::is_same_v<T, bool>;
  // The library would take 1 for true, and true for 1.
  const std::optional<T> typed = value.is_boolean() == kIsFlag ? value.value<T>() : std::nullopt;
  if (!typed) {
    refuse("{} must be {}", subject,
           kIsFlag                       ? "true or false"
           : std::is_integral_v<T>       ? "a whole number"
           : std::is_floating_point_v<T> ? "a number"
                                         : "a string");
  }
  field = *typed;
}

void assign(const Setting& setting, const toml::node& value, const std::string& place) {
  const std::string subject = fmt::format("{}: {}", place, setting.key);
  std::visit([&](auto* field) { store(*field, value, subject); }, setting.field);
  if (const std::string objection = setting.objection(); !objection.empty())
    refuse("{} {}", subject, objection);
}

/// KEY=VALUE from the command line, where a string needs no quotes.
struct Override {
  std::string key;
  std::string text;
  toml::table parsed;

  explicit Override(const std::string& assignment) {
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos) refuse("--set {}: expected KEY=VALUE", quote(assignment));
    if (find_invalid_utf8(assignment) != std::string::npos) refuse("--set: the setting is not UTF-8");
    key = trim(assignment.substr(0, equals));
    text = assignment.substr(equals + 1);
    try {
      parsed = parse_toml("value = " + text, "--set");
    } catch (const InputError&) {
      parsed.clear();
    }
    if (parsed.size() != 1) parsed = toml::table{{"value", text}};
  }

  const toml::node& value() const { return *parsed.get("value"); }
  std::string as_string() const { return value().value_or(text); }
};

/// A pipe counts. A folder does not, since a run may well be named after its configuration.
bool is_file(const Path& path) {
  std::error_code error;
  return fs::exists(path, error) && !fs::is_directory(path, error);
}

std::set<std::string> shipped_configurations() {
  std::set<std::string> names;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(shipped_files() / "configs", error)) {
    if (entry.path().extension() == ".toml") names.insert(entry.path().stem().string());
  }
  return names;
}

}  // namespace

std::optional<Path> find_configuration(const Path& name, const Path& folder) {
  if (is_file(folder / name)) return folder / name;
  const Path file = name.string() + (name.extension() == ".toml" ? "" : ".toml");
  if (is_file(folder / file)) return folder / file;
  if (std::ranges::count(name, "..") > 0) return std::nullopt;
  const Path configs = shipped_files() / "configs";
  const bool is_spelled_out = !name.empty() && *name.begin() == "configs";
  for (const Path& place : {is_spelled_out ? shipped_files() : configs, configs / "sweeps"}) {
    if (is_file(place / file)) return place / file;
  }
  return std::nullopt;
}

Path choose_configuration(const std::optional<Path>& name) {
  if (!name) return shipped_files() / "configs/default.toml";
  if (const auto file = find_configuration(*name)) return *file;
  refuse("{}: there is no such file, and the shipped configurations are {}", name->string(),
         fmt::join(shipped_configurations(), ", "));
}

void apply_configuration(const Settings& settings, const std::string& toml, const std::string& source,
                         const std::vector<std::string>& overrides, UnknownKeys unknown) {
  const toml::table table = parse_toml(toml, source);
  for (const auto& [key, value] : leaves_of(table)) {
    if (const Setting* setting = find_setting(settings, key, place_of(*value), unknown))
      assign(*setting, *value, place_of(*value));
  }
  for (const std::string& assignment : overrides) {
    const Override change(assignment);
    const toml::value<std::string> text(change.as_string());
    if (const Setting* setting = find_setting(settings, change.key, "--set", unknown))
      assign(*setting, std::holds_alternative<std::string*>(setting->field) ? text : change.value(), "--set");
  }
}

}  // namespace polymath
