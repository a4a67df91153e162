#pragma once

#include <string>

#include "dialogue/dialogue.hpp"

namespace polymath {

/// As `pack --tables` reads it: a column is repeated for each item of its longest list.
std::string format_csv(const Table& table);

}  // namespace polymath
