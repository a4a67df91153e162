#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/span.hpp"
#include "corpus/dialogue.hpp"

// A dialogue cut into words, with each sample's knowledge retrieved: flat arrays of integers, as a pack
// stores them. Words are numbered within the dialogue, so nothing here depends on a vocabulary.
namespace polymath {

/// An index into the spellings of one dialogue.
using Word = int32_t;

struct EncodedDialogue {
  struct Token {
    Word word;
    int32_t spaced;  ///< whether white space stood before it
  };
  struct Turn {
    Speaker speaker;
    Span tokens;
    Span entities;     ///< gold, also in `tokens`
    int32_t labelled;  ///< whether the corpus gave `entities`, even as an empty list
  };
  struct Triple {
    Word head;
    Word relation;
    Word tail;
  };
  struct Text {
    Word title;
    Span tokens;
  };
  struct Field {
    Word title;
    Word key;
    Span tokens;
  };
  struct Cell {
    int32_t table;
    int32_t row;  ///< within its table, counted on through the turns' own knowledge
    Word column;
    Word value;
  };
  struct Fact {
    int32_t triple;
    int32_t copies_head;  ///< copying emits the end that the history has not named
  };
  /// A turn to be answered, and the knowledge that it may see.
  struct Sample {
    int32_t turn;
    Span facts;
    Span text;  ///< at most one
    Span fields;
    Span tables;
    Span cells;
  };

  std::vector<char> letters;         ///< the distinct spellings, end to end; the first is the dialogue's id
  std::vector<int32_t> letter_ends;  ///< of each spelling
  std::vector<Token> tokens;
  std::vector<Turn> turns;
  std::vector<Triple> triples;
  std::vector<Text> texts;
  std::vector<Field> fields;
  std::vector<Word> tables;
  std::vector<Cell> cells;
  std::vector<Fact> facts;
  std::vector<Sample> samples;
  std::vector<int32_t>
      triple_numbers;  ///< as they are cited, where shared triples make that differ; not stored

  std::string_view spelling(Word word) const {
    return {letters.data() + (word == 0 ? 0 : letter_ends[word - 1]), letters.data() + letter_ends[word]};
  }
  std::string_view id() const { return spelling(0); }
  int32_t words() const { return static_cast<int32_t>(letter_ends.size()); }
  Word copied_end(const Fact& fact) const {
    return fact.copies_head != 0 ? triples[fact.triple].head : triples[fact.triple].tail;
  }
};

/// One sample with its dialogue: what a model collates.
struct Sample {
  std::shared_ptr<const EncodedDialogue> dialogue;
  EncodedDialogue::Sample view;
  int64_t number;  ///< in its split

  std::span<const EncodedDialogue::Token> response() const {
    return slice(dialogue->tokens, dialogue->turns[view.turn].tokens);
  }
};

/// Where in the input a copied word stands.
struct Origin {
  enum Kind : uint8_t { kVocabulary, kTurn, kTriple, kText, kField, kCell };
  Kind kind = kVocabulary;
  int32_t index = 0;  ///< into the dialogue's array of that kind

  /// As answers cite it: "turns[2]", "infoboxes.TITLE.KEY" and so on.
  std::string describe(const EncodedDialogue& dialogue) const;
  auto operator<=>(const Origin&) const = default;
};

/// A word of an answer.
struct Said {
  std::string text;
  Origin origin;
};

}  // namespace polymath
