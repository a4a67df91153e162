#pragma once

#include <string>
#include <vector>

#include "models/lm/references.hpp"
#include "samples/lexicon.hpp"

namespace polymath::lm {

/// A response as the network should have written it.
struct MarkedResponse {
  std::string text;
  std::vector<Span> unlearned;  ///< bytes that carry no loss
  int64_t rare_words = 0;       ///< among those: words that few dialogues have
  int64_t unshown_values = 0;   ///< and values of records that the prompt left out
};

/// Puts a reference in the place of each value that a response takes from its knowledge.
MarkedResponse mark_references(const Words& response, const References& references, const Lexicon& lexicon,
                               const Bpe& tokenizer);

}  // namespace polymath::lm
