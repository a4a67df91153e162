#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/files.hpp"
#include "common/settings.hpp"

namespace polymath {

inline std::string read_toml_text(const Path& file) { return read_file(file, 1U << 20U); }

enum class UnknownKeys : bool { kRefuse, kIgnore };

/// Reads TOML, then the KEY=VALUE `overrides`, into `settings`. Errors name `source` and the line.
void apply_configuration(const Settings& settings, const std::string& toml, const std::string& source,
                         const std::vector<std::string>& overrides, UnknownKeys unknown);

/// The file that the user means, if there is one: `name` within `folder`, or else the shipped configuration
/// or sweep of that name, as in `configs/default.toml` or `default`. `.toml` may be left out.
std::optional<Path> find_configuration(const Path& name, const Path& folder = {});

/// The same, but it refuses a name that it cannot find. With no name it is the shipped default.
Path choose_configuration(const std::optional<Path>& name);

}  // namespace polymath
