#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "samples/context.hpp"
#include "samples/encoded_dialogue.hpp"

namespace polymath {

/// The gold response to a context, for training and scoring.
struct Response {
  struct Token {
    std::string text;
    Word word;        ///< kNoWord if the context lacks it
    std::string gap;  ///< the white space before it
  };

  std::string text;
  std::vector<Token> tokens;
  std::vector<Token> entities;  ///< those that the corpus gave, or else the tokens that are table values
  bool labelled = false;        ///< whether it gave them
  bool is_lookup = false;       ///< as a drill's is, which has no tokens
};

struct Sample {
  Context context;
  Response response;
};

/// Of a dialogue's sample `index`. `shared` is null if no knowledge is.
Context context_of(const EncodedDialogue& dialogue, int32_t index, const KnowledgeStore* shared,
                   Retrievals retrievals = Retrievals::kLast);
Sample sample_of(const EncodedDialogue& dialogue, int32_t index, const KnowledgeStore* shared,
                 Retrievals retrievals = Retrievals::kLast);

}  // namespace polymath
