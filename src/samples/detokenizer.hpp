#pragma once

#include <span>

#include "samples/answer.hpp"
#include "samples/lexicon.hpp"

namespace polymath {

/// Joins an answer's words as the training responses would. Unless the answer is a frequent one of those, a
/// run of words that the context also has is spaced as it is there, so that a copied value stands as written.
Detokenized detokenize_words(std::span<const OutputToken> tokens, const Context& context,
                             const Lexicon& lexicon);

}  // namespace polymath
