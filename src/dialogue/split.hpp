#pragma once

#include <cstdint>
#include <vector>

#include "dialogue/dialogue_reader.hpp"

namespace polymath {

/// Returns `parts` tenths of the dialogues, none without a sample, and then the rest. A dialogue's part
/// follows from the seed and from what is said, not from ids or the order of lines.
std::vector<DialogueFiles> hold_out(const DialogueFiles& files, size_t parts, int64_t seed);

}  // namespace polymath
