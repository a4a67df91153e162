#pragma once

#include <cstdint>
#include <string>

#include "corpus/encoded.hpp"

namespace polymath {

/// Tokens with the spaces that stood between them, and an ellipsis for any past `most_words`.
std::string text_of(const EncodedDialogue& dialogue, Span tokens, size_t most_words = SIZE_MAX);

/// What stands at an origin, for people: "NAME · COLUMN: VALUE" for a cell, and likewise for a triple or an
/// infobox's field; the start of a turn or text; nothing for the vocabulary.
std::string evidence_of(Origin origin, const EncodedDialogue& dialogue);

}  // namespace polymath
