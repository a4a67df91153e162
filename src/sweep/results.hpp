#pragma once

#include <string>

#include "sweep/sweep.hpp"

namespace polymath::sweep {

enum class Format : uint8_t { kText, kCsv, kMarkdown };

/// A row for each variant, from its finished trials: scores, and how they compare with the baseline's.
std::string describe_results(const Sweep& sweep, Format format);

}  // namespace polymath::sweep
