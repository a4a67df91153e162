#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/files.hpp"

namespace polymath {

/// Thrown once a command's help has been printed.
struct HelpShown {};

/// One subcommand's options. Boost.Program_options does the parsing, and stays out of the other units.
class Arguments {
 public:
  Arguments(std::string command, std::string summary, std::vector<std::string> words);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments();

  // A field is a std::string, Path or int64_t. That of `optional` keeps its default, or is a std::optional.
  template <class T>
  Arguments& required(const std::string& name, const std::string& placeholder, T& field,
                      const std::string& help);
  template <class T>
  Arguments& optional(const std::string& name, const std::string& placeholder, T& field,
                      const std::string& help);
  /// Required, unless the field is a std::optional.
  template <class T>
  Arguments& positional(const std::string& placeholder, T& field, const std::string& help);
  template <class T>
  Arguments& repeated(const std::string& name, const std::string& placeholder, std::vector<T>& field,
                      const std::string& help);
  Arguments& flag(const std::string& name, bool& field, const std::string& help);

  /// As they were given, starting with the command's name.
  std::vector<std::string> words() const;

  /// Fills the fields, or refuses the command line.
  void parse();

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace polymath
