#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sweep/slurm.hpp"

namespace polymath::sweep {

/// A setting, as KEY=VALUE, and where it was written.
struct Change {
  std::string assignment;
  std::string place;
};

struct Variant {
  std::string name;
  std::vector<Change> changes;
};

/// A sweep file, with its variants, grid and random draws multiplied out. docs/sweeps.md lists the keys.
struct SweepFile {
  std::optional<Path> config;
  std::optional<Path> data;
  std::optional<Path> vectors;
  std::string split = "valid";
  std::vector<int64_t> seeds = {1};
  std::string baseline;
  std::string baseline_place;
  Resources resources;
  std::vector<Change> common;
  std::vector<Variant> variants;
};

SweepFile read_sweep_file(const Path& file);

/// Command-line overrides of a sweep file's keys.
struct PlanOptions {
  std::optional<Path> config;
  std::optional<Path> data;
  std::optional<int64_t> seeds;  ///< how many of the file's
  std::vector<std::string> overrides;
};

/// Expands a sweep file into trials. A trial whose settings are refused keeps the error.
Sweep plan(const Path& source, SweepFile file, const PlanOptions& options, const Path& folder);

}  // namespace polymath::sweep
