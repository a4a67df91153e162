#pragma once

#include <memory>
#include <string>
#include <vector>

#include "training/job.hpp"

namespace polymath {

/// Reads TOML, then the KEY=VALUE `overrides`, into typed settings. Errors name `source` and the line.
std::unique_ptr<Configuration> parse_configuration(const std::string& toml, const std::string& source,
                                                   const std::vector<std::string>& overrides);

std::unique_ptr<Configuration> read_configuration(const Path& file,
                                                  const std::vector<std::string>& overrides);

}  // namespace polymath
