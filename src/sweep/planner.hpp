#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sweep/sweep_file.hpp"

namespace polymath::sweep {

/// What the command line puts in place of a sweep file's own keys.
struct PlanOptions {
  std::optional<Path> config;
  std::optional<Path> data;
  std::optional<int64_t> seeds;  ///< how many of the file's
  std::vector<std::string> overrides;
};

/// Reads a run's TOML and KEY=VALUE overrides, or refuses them. The caller supplies it, since it knows the
/// models.
using Configure = std::function<std::shared_ptr<const Settings>(
    const std::string& toml, const std::string& source, const std::vector<std::string>& overrides)>;

/// The trials that a sweep file stands for. One whose settings are refused keeps the objection.
Sweep plan(const Path& source, SweepFile file, const PlanOptions& options, const Path& folder,
           const Configure& parse);

}  // namespace polymath::sweep
