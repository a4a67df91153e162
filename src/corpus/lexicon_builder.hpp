#pragma once

#include "corpus/counter.hpp"
#include "corpus/lexicon.hpp"
#include "corpus/shared/picks.hpp"

namespace polymath {

class LexiconBuilder {
 public:
  explicit LexiconBuilder(const LexiconOptions& options) : options_(options) {}

  void add(const EncodedDialogue& dialogue);
  /// Of the dialogue added last. Being retrieved again and again must not make a name common: a triple, text
  /// or infobox counts only for the first dialogue that retrieves it, and a table's value only where it is
  /// said.
  void add_shared(const Picks& picks, const KnowledgeStore& store);
  Lexicon finish();

 private:
  LexiconOptions options_;
  int64_t dialogues_ = 0;
  WordCounter words_, entities_, relations_, keys_, tables_, tags_, values_;
  Spacing spacing_;
  std::vector<bool> counted_triples_, counted_texts_, counted_infoboxes_;
};

}  // namespace polymath
