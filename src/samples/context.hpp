#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dialogue/dialogue.hpp"
#include "text/string_pool.hpp"

namespace polymath {

/// An index into the strings of one context. Tokens and values of the same spelling have the same one.
using Word = StringId;
inline constexpr Word kNoWord = kNoString;

/// All that a model answers from: the latest turns before a response, and the knowledge retrieved for it. It
/// owns its text, and holds nothing of the response or of later turns.
struct Context {
  static constexpr Word kNoGap = 0;  ///< the empty string

  struct Token {
    Word word;
    Word gap;  ///< the white space before it
  };
  struct Text {
    Word written;
    Span tokens;
  };
  /// Where an item stands in the user's files, if it came from one.
  struct Line {
    Word file = kNoWord;
    int32_t number = 0;
  };

  struct Turn {
    Role role;
    Text text;
  };
  struct Triple {
    Word head;
    Word relation;
    Word tail;
    bool reversed;   ///< whether the history named only its tail
    int32_t number;  ///< as it is cited
    Line line;
    bool is_shared = false;

    Word named_end() const { return reversed ? tail : head; }
    Word copied_end() const { return reversed ? head : tail; }
  };
  struct Passage {
    Word title;
    Text text;
    Line line;
    bool is_shared = false;
  };
  struct Field {
    Word title;
    Word key;
    Text text;
    Line line;
    bool is_shared = false;
  };
  struct Row {
    int32_t table;
    int32_t number;  ///< as it is cited
    Span cells;      ///< the first names it
    Line line;
    bool is_shared;
    int32_t stored_cells;  ///< of which retrieval may have left some out
  };
  struct Cell {
    int32_t row;
    Word column;
    Word value;
    Line line;  ///< its row's, unless a second file gave it
  };

  std::string dialogue_id;
  int64_t sample = 0;      ///< its number in the split, which keys dropout
  int32_t first_turn = 0;  ///< the number of `turns[0]` in the dialogue
  bool is_drill = false;   ///< if so, its last turn is a whole prompt, and the response a lookup
  StringPool strings;
  std::vector<Token> tokens;
  std::vector<Turn> turns;
  std::vector<Triple> triples;
  std::vector<Passage> passages;  ///< best first
  std::vector<Field> fields;      ///< of one infobox
  std::vector<Word> tables;
  std::vector<Row> rows;
  std::vector<Cell> cells;
  std::vector<Context> earlier;  ///< those of the samples before it in its stretch, if they were asked for

  std::string_view spelling(Word word) const { return strings[word]; }
  std::span<const Token> tokens_of(const Text& text) const { return slice(tokens, text.tokens); }
  /// The number of the turn to be answered.
  int32_t turn() const { return first_turn + count_of(turns); }
};

/// Whether a model reads only what was retrieved for the answer that it gives.
enum class Retrievals : bool { kLast, kEarlierToo };

/// A dialogue's samples go in stretches of so many, which bounds what a context holds of earlier ones.
inline constexpr int32_t kStretch = 32;

/// Where in a context a copied word stands.
struct Origin {
  enum Kind : uint8_t { kVocabulary, kTurn, kTriple, kPassage, kField, kCell };

  Kind kind = kVocabulary;
  int32_t index = 0;  ///< into the context's array of that kind

  auto operator<=>(const Origin&) const = default;
};

}  // namespace polymath
