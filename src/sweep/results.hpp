#pragma once

#include <string>

#include "sweep/sweep.hpp"
#include "sweep/table.hpp"

namespace polymath::sweep {

/// A row for each variant, from its finished trials.
struct Results {
  Table scores;
  Table comparison;  ///< with the baseline; empty if no variant can be compared
  bool oracle = false;
};

/// `oracle_mark` follows the name of a variant whose knowledge was an oracle.
Results results_of(const Sweep& sweep, const char* oracle_mark);
/// `format` is text, csv or markdown. An empty `baseline` means the sweep's own.
std::string describe_results(const Path& folder, const std::string& baseline, std::string_view format);

}  // namespace polymath::sweep
