#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace polymath {

/// One key of the configuration, bound to the typed field that holds its value.
struct Setting {
  std::string key;
  std::variant<bool*, int64_t*, double*, std::string*> field;
  double least = 0;
  double most = std::numeric_limits<double>::max();
  std::vector<std::string_view> choices;
  std::string default_spelling;
  bool binds_run = true;  ///< whether a resumed run must keep the value

  Setting& within(double low, double high);
  Setting& one_of(std::vector<std::string_view> values);
  Setting& may_change_on_resume();

  /// The value as TOML spells it.
  std::string spelling() const;
  /// Why the value is not allowed, or nothing.
  std::string objection() const;
};

/// Each component declares its own keys here; `apply_configuration` reads TOML into them.
class Settings {
 public:
  template <class T>
  Setting& add(std::string key, T& field) {
    Setting& setting = all_.emplace_back(Setting{std::move(key), &field});
    setting.default_spelling = setting.spelling();
    return setting;
  }

  const std::vector<Setting>& all() const { return all_; }
  /// The keys that a resumed run must keep, and their spellings.
  std::string binding_json() const;
  /// How the keys that bind a run differ from an earlier `binding_json`. A key that it lacks had its default.
  std::vector<std::string> changes_since(const std::string& binding) const;
  std::string to_toml() const;

 private:
  std::vector<Setting> all_;
};

}  // namespace polymath
