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

}  // namespace polymath::sweep
