#pragma once

#include <span>

#include "models/model.hpp"
#include "samples/detokenizer.hpp"

namespace polymath {

/// A model whose tokens are the pack's words.
class WordModel : public Model {
 public:
  explicit WordModel(Lexicon lexicon) : lexicon_(std::move(lexicon)) {}

  Detokenized detokenize(std::span<const OutputToken> tokens, const Context& context) const final {
    return detokenize_words(tokens, context, lexicon_);
  }

 protected:
  Lexicon lexicon_;
};

/// Its decoder, whose first ids are a Vocabulary's.
class WordDecoder : public Decoder {
 public:
  SpecialTokens special_tokens() const final {
    return {.start = kBegin, .stop = {kEnd}, .banned = {kPad, kBegin}, .unknown = kUnknown};
  }
};

}  // namespace polymath
