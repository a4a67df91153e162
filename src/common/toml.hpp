#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"

namespace polymath {

/// Refuses bad syntax with the file and line.
toml::table parse_toml(std::string_view text, const std::string& source);

/// FILE:LINE.
std::string place_of(const toml::node& node);

struct TomlLeaf {
  std::string key;  ///< dotted
  const toml::node* value;
};

/// The values that are not tables, in the order of the file.
std::vector<TomlLeaf> leaves_of(const toml::table& table);

}  // namespace polymath
