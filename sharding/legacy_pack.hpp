#pragma once

#include <cstdint>
#include <vector>

#include "sharding/pack_format.hpp"

// Packs of versions 1 and 2, which kept words and a bit for spacing in place of the text.

namespace polymath {

/// A `word` is an index into `strings`, whose first is the dialogue's id.
struct LegacyDialogue {
  struct Token {
    StringId word;
    int32_t spaced;
  };
  struct Turn {
    Role role;
    Span tokens, entities;
    int32_t labelled;
  };
  struct Text {
    StringId title;
    Span tokens;
  };
  struct Field {
    StringId title, key;
    Span tokens;
  };
  struct Cell {
    int32_t table, row;
    StringId column, value;
  };
  struct Fact {
    int32_t triple, reversed;
  };
  struct View {
    int32_t turn;
    Span facts, texts, fields, tables, cells;
  };

  StringPool strings;
  std::vector<Token> tokens;
  std::vector<Turn> turns;
  std::vector<KnowledgeStore::Triple> triples;
  std::vector<Text> texts;
  std::vector<Field> fields;
  std::vector<StringId> tables;  ///< the shared ones first
  std::vector<Cell> cells;
  std::vector<Fact> facts;
  std::vector<View> samples;
};

/// What its samples retrieved from shared knowledge, in version 2.
struct LegacyHits {
  struct View {
    Span facts, runs;
    int32_t text, infobox;
  };  // -1 for none
  struct Run {
    int32_t row;
    Span cells;
  };

  std::vector<View> samples;
  std::vector<LegacyDialogue::Fact> facts;
  std::vector<Run> runs;
  std::vector<Run> said;  ///< a cell for each shared value that a turn says
};

void for_each_array(MaybeConst<LegacyDialogue> auto& dialogue, auto visit) {
  visit("letters", dialogue.strings.bytes);
  visit("letter_ends", dialogue.strings.ends);
  visit("tokens", dialogue.tokens);
  visit("turns", dialogue.turns);
  visit("triples", dialogue.triples);
  visit("texts", dialogue.texts);
  visit("fields", dialogue.fields);
  visit("tables", dialogue.tables);
  visit("cells", dialogue.cells);
  visit("facts", dialogue.facts);
  visit("samples", dialogue.samples);
}

void for_each_array(MaybeConst<LegacyHits> auto& hits, auto visit) {
  visit("samples", hits.samples);
  visit("facts", hits.facts);
  visit("runs", hits.runs);
  visit("said", hits.said);
}

/// The same tokens and retrieved knowledge, with one space wherever the text had any white space.
EncodedDialogue migrate(const LegacyDialogue& old, const LegacyHits& old_hits, const KnowledgeStore* shared);

}  // namespace polymath
