#pragma once

#include "corpus/dialogue.hpp"
#include "corpus/shared/picks.hpp"
#include "corpus/tokenizer.hpp"

namespace polymath {

class KnowledgeIndex;

/// Cuts a dialogue into words, keeping table values and the ends of triples whole, and retrieves each
/// sample's knowledge. Nothing that a sample sees depends on its response or on a later turn.
EncodedDialogue encode(const Dialogue& dialogue, Tokenizer& tokenizer);

/// The same with the knowledge that all dialogues share, unless that is null.
StoredDialogue encode(const Dialogue& dialogue, Tokenizer& tokenizer, const KnowledgeIndex* shared);

}  // namespace polymath
