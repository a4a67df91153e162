#pragma once

#include "common/json.hpp"
#include "dialogue/dialogue.hpp"

namespace polymath {

/// Adds a chat log's `messages` to a dialogue. Each one that has text becomes a turn.
void add_messages(const std::vector<Json>& messages, Dialogue& dialogue);

void append(Knowledge& all, Knowledge more);

}  // namespace polymath
