#pragma once

#include <string>

#include "dialogue/dialogue.hpp"

namespace polymath {

/// The facts in a system or tool message. JSON objects become rows of a table that is named by the key that
/// holds them, or else by the role. Any other text, and JSON of more than `most_cells`, becomes a document.
Knowledge knowledge_in(const Turn& message, const std::string& title, size_t most_cells);

/// Of the document that a message becomes, by its place in the dialogue.
inline std::string title_of_message(size_t index) { return "messages[" + std::to_string(index) + "]"; }
inline bool is_title_of_message(std::string_view title) { return title.starts_with("messages["); }

}  // namespace polymath
