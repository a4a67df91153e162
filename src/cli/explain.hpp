#pragma once

#include "cli/inference.hpp"
#include "report/findings.hpp"

namespace polymath {

/// What `generate` would answer, with the gates along it and the model's heat maps.
report::Answer explain(const LoadedRun& run, const Sample& sample);

}  // namespace polymath
