#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "retrieval/hit.hpp"
#include "text/spacing.hpp"
#include "text/vocabulary.hpp"

namespace polymath {

/// How a log states a cell of each column, such as "The {name} costs {value} euros."
using Voice = std::map<std::string, std::string>;

/// How a pack's samples were made, and what was learned from its training split. A run has a copy.
struct Lexicon {
  TokenizerKind tokenizer = TokenizerKind::kIcu;
  RetrievalOptions retrieval;
  Vocabulary words;
  Vocabulary entities;  ///< the ends of triples
  Vocabulary relations;
  Vocabulary keys;    ///< of infoboxes
  Vocabulary tables;  ///< by name
  Vocabulary tags;    ///< one for each column of each table
  Vocabulary values;  ///< the words that are table values or gold entities, for entity F1
  Spacing spacing;
  std::string prompt;  ///< the system prompt of nearly all training dialogues, if they share one
  bool has_log = true;
  std::vector<std::string> language;  ///< the files that its drills were made from; none if it has none
  Voice voice;

  std::string to_json() const;
  static Lexicon from_json(const std::string& text, const Path& file);

  /// Such as "vocabularies: 900 words, 12 entities, ...".
  std::string describe() const;
};

/// "@table.column".
std::string tag_of(std::string_view table, std::string_view column);

}  // namespace polymath
