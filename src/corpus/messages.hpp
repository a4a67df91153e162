#pragma once

#include "common/json.hpp"
#include "corpus/dialogue.hpp"

namespace polymath {

/// Adds a chat log's `messages` to a dialogue. Only what the user and the assistant say in words becomes a
/// turn.
void add_messages(const Json& messages, Dialogue& dialogue);
void add_message(const Json& message, Dialogue& dialogue);

void append(Knowledge& all, Knowledge more);

}  // namespace polymath
