#pragma once

#include <vector>

#include "corpus/encoded.hpp"
#include "models/weave/recipe.hpp"
#include "models/weave/symbols.hpp"

namespace polymath::weave {

/// One sample as Weave sees it. Its entries are the tokens of the history, the text and the infobox, and then
/// the cells of the rows. The triples about an entity make a row, as a table's do.
///
/// An answer is a sequence of choices: the vocabulary's words, then the scene's `extra_words`. A value of the
/// scene's cells, unless it is a digit, is an extra word. It can be copied from knowledge alone, and neither
/// generated nor taken from the history.
struct Scene {
  static constexpr int32_t kNone = -1;

  struct Entry {
    Origin origin;
    Word word = kNone;      ///< none for the mark before a turn, and for an empty cell
    int32_t choice = kPad;  ///< that says the same word
    bool copyable = false;
    bool is_value = false;
    int32_t known_as = kPad;  ///< the word of the vocabulary that it is read as
    int32_t label = 0;        ///< a cell's own, or that of the cell which a token spells
  };
  struct Token : Entry {
    Bag<8> clues;
  };
  struct Cell : Entry {
    int32_t row = 0;
    Span list;  ///< the cells of its row and column
    std::string_view column;
    int32_t label_name = 0;
    int32_t mention = kNone;   ///< the token that last named it
    int32_t compared = kNone;  ///< the token whose amount is nearest to its own
    Bag<16> clues;
  };
  struct Row {
    Span cells;         ///< the first names it
    int32_t table = 0;  ///< kNone for triples
    Bag<12> clues;
  };

  Scene(const Sample& sample, const Symbols& symbols, const Recipe& recipe);

  int32_t entries() const { return static_cast<int32_t>(tokens.size() + cells.size()); }
  const Entry& entry(size_t index) const {
    if (index < tokens.size()) return tokens[index];
    return cells[index - tokens.size()];
  }
  /// kUnknown for a word that can be neither generated nor copied.
  int32_t choice_of(Word word, const Sample& sample, const Vocabulary& vocabulary) const;

  std::vector<Token> tokens;
  std::vector<Span> sequences;  ///< of tokens; the first is the history
  int32_t last_turn = 0;        ///< its first token
  std::vector<Cell> cells;
  std::vector<Row> rows;
  int32_t focus = kNone;  ///< the naming cell of the row that the history named last
  std::vector<Word> extra_words;
  std::vector<int32_t> barred_words;   ///< of the vocabulary, since they are values
  std::vector<int32_t> extra_choices;  ///< of each word of the dialogue, or kPad
};

}  // namespace polymath::weave
