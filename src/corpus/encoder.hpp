#pragma once

#include "corpus/dialogue.hpp"
#include "corpus/encoded.hpp"
#include "corpus/tokenizer.hpp"

namespace polymath {

/// Cuts a dialogue into words, keeping table values and the ends of triples whole, and retrieves each
/// sample's knowledge. Nothing that a sample sees depends on its response or on a later turn.
EncodedDialogue encode(const Dialogue& dialogue, Tokenizer& tokenizer);

}  // namespace polymath
