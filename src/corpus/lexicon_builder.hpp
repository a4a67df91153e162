#pragma once

#include "corpus/counter.hpp"
#include "corpus/lexicon.hpp"

namespace polymath {

class LexiconBuilder {
 public:
  explicit LexiconBuilder(const LexiconOptions& options) : options_(options) {}

  void add(const EncodedDialogue& dialogue);
  Lexicon finish();

 private:
  LexiconOptions options_;
  int64_t dialogues_ = 0;
  WordCounter words_, entities_, relations_, keys_, tables_, tags_, values_;
  Spacing spacing_;
};

}  // namespace polymath
