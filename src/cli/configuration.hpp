#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "training/job.hpp"

namespace polymath {

/// Reads TOML, then the KEY=VALUE `overrides`, into typed settings. Errors name `source` and the line.
std::unique_ptr<Configuration> parse_configuration(const std::string& toml, const std::string& source,
                                                   const std::vector<std::string>& overrides);

/// The file that the user means, if there is one: `name` within `folder`, or else the shipped
/// configuration or sweep of that name, as in `configs/default.toml` or `default`. `.toml` may be left out.
std::optional<Path> find_configuration(const Path& name, const Path& folder = {});

/// The same, but it refuses a name that it cannot find. With no name it is the shipped default.
Path choose_configuration(const std::optional<Path>& name);

std::unique_ptr<Configuration> read_configuration(const Path& file,
                                                  const std::vector<std::string>& overrides);

}  // namespace polymath
