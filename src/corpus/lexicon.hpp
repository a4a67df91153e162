#pragma once

#include <cstdint>
#include <string>

#include "corpus/encoded.hpp"
#include "corpus/spacing.hpp"
#include "corpus/tokenizer.hpp"
#include "corpus/vocabulary.hpp"

namespace polymath {

/// All that is learned of a corpus's language from its training split. A run carries its own copy.
struct Lexicon {
  TokenizerKind tokenizer = TokenizerKind::kIcu;
  Vocabulary words;
  Vocabulary entities;  ///< the ends of triples
  Vocabulary relations;
  Vocabulary keys;    ///< of infoboxes
  Vocabulary tables;  ///< by name
  Vocabulary tags;    ///< one for each column of each table
  Vocabulary values;  ///< table values and gold entities, which entity F1 counts against an answer
  Spacing spacing;

  /// An answer's words as the corpus would write them.
  std::string join(std::span<const Said> answer, const Sample& sample) const;

  std::string to_json() const;
  static Lexicon from_json(const Json& json);
};

/// "@table.column".
std::string tag_of(const EncodedDialogue& dialogue, const EncodedDialogue::Cell& cell);

struct LexiconOptions {
  TokenizerKind tokenizer = TokenizerKind::kIcu;
  int64_t vocabulary = 25'000;  ///< words kept
  int64_t min_dialogues = 3;    ///< rarer names stay out, so that a model learns to copy them
};

}  // namespace polymath
