#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/positional_options.hpp>
#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace polymath {

/// Thrown once a command's help has been printed.
struct HelpShown {};

/// One subcommand's options. A field is a string, a path or an int64_t, or a std::optional of one.
class Arguments {
 public:
  Arguments(std::string command, std::string summary, std::vector<std::string> words)
      : command_(std::move(command)), summary_(std::move(summary)), words_(std::move(words)) {}

  Arguments& required(const char* name, const char* placeholder, auto& field, const char* help) {
    return add(name, fmt::format("--{} {}", name, placeholder), value_for(field, placeholder)->required(),
               help);
  }

  Arguments& optional(const char* name, const char* placeholder, auto& field, const char* help) {
    return add(name, fmt::format("[--{} {}]", name, placeholder), value_for(field, placeholder), help);
  }

  Arguments& repeated(const char* name, const char* placeholder, auto& field, const char* help) {
    auto* value = boost::program_options::value<std::vector<std::string>>()->value_name(placeholder);
    value->notifier([&field](const auto& words) { field.assign(words.begin(), words.end()); });
    return add(name, fmt::format("[--{} {}]...", name, placeholder), value, help);
  }

  /// Required, unless the field is a std::optional.
  Arguments& positional(const char* placeholder, auto& field, const std::string& help) {
    const bool is_optional = requires { field.has_value(); };
    return add_positional(placeholder, is_optional, value_for(field, placeholder), help);
  }

  Arguments& flag(const char* name, bool& field, const char* help) {
    return add(name, fmt::format("[--{}]", name), boost::program_options::bool_switch(&field), help);
  }

  /// Fills the fields, or refuses the command line.
  void parse();

  const std::string& command() const { return command_; }
  const std::vector<std::string>& words() const { return words_; }

 private:
  using Value = boost::program_options::value_semantic;

  /// Paths are parsed as strings, since a stream would read them only up to a space.
  template <class T>
  static auto* value_for(T& field, const char* placeholder) {
    using Parsed = std::conditional_t<std::is_assignable_v<T&, std::string>, std::string, int64_t>;
    const auto assign = [&field](const Parsed& value) { field = value; };
    return boost::program_options::value<Parsed>()->value_name(placeholder)->notifier(assign);
  }

  Arguments& add(const char* name, const std::string& usage, const Value* value, const char* help);
  Arguments& add_positional(const char* name, bool is_optional, const Value* value, const std::string& help);

  std::string command_, summary_;
  std::vector<std::string> words_;
  std::string usage_, positional_help_;
  std::vector<std::string> required_positions_;
  boost::program_options::options_description named_{"Options", 100}, unnamed_;
  boost::program_options::positional_options_description positions_;
};

}  // namespace polymath
