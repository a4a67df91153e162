#pragma once

#include <map>
#include <vector>

#include "models/history.hpp"
#include "models/weave/config.hpp"
#include "models/weave/symbols.hpp"
#include "samples/sample.hpp"

namespace polymath::weave {

/// One context as Weave reads it. Its entries are the tokens of the history, the passages and the infobox,
/// and then the cells of the rows. The triples about an entity make a row, as a table's do.
///
/// Output ids number an extended vocabulary, as in a pointer-generator: the fixed one, then `extended_words`.
/// A cell's value, unless it is a digit, is an extended word. It can only be copied from knowledge, and
/// neither generated nor copied from the history.
struct EncoderInput {
  static constexpr int32_t kNone = -1;

  struct Entry {
    Origin origin;
    Word word = kNone;         ///< none for the mark before a turn, and for an empty cell
    int32_t output_id = kPad;  ///< what copying it emits
    bool copyable = false;
    bool is_value = false;
    int32_t embedded_as = kPad;  ///< its row of the word embeddings
    int32_t label = 0;           ///< a cell's own, or that of the cell which a token spells
  };
  struct Token : Entry {
    FeatureBag<8> features;
  };
  struct Cell : Entry {
    int32_t row = 0;
    Span list;  ///< the cells of its row and column
    std::string_view column;
    int32_t label_name = 0;
    int32_t mention = kNone;   ///< the token that last named it
    int32_t compared = kNone;  ///< the token whose amount is nearest to its own
    FeatureBag<16> features;
  };
  struct Row {
    Span cells;         ///< the first names it
    int32_t table = 0;  ///< kNone for triples
    FeatureBag<12> features;
  };

  EncoderInput(const Context& context, const Symbols& symbols, const Config& config);

  int32_t entries() const { return static_cast<int32_t>(tokens.size() + cells.size()); }
  const Entry& entry(size_t index) const {
    if (index < tokens.size()) return tokens[index];
    return cells[index - tokens.size()];
  }
  /// kUnknown for a word that can be neither generated nor copied.
  int32_t output_id_of(const Response::Token& token, const Vocabulary& vocabulary) const {
    return token.word != kNoWord && extended_ids[token.word] != kPad ? extended_ids[token.word]
                                                                     : vocabulary.id(token.text);
  }

  std::vector<Token> tokens;
  std::vector<Span> sequences;  ///< of tokens; the first is the history
  int32_t last_turn = 0;        ///< its first token
  std::vector<Cell> cells;
  std::vector<Row> rows;
  int32_t focus = kNone;  ///< the naming cell of the row that the history named last
  std::vector<Word> extended_words;
  std::vector<int32_t> banned_words;  ///< of the vocabulary, since they are values
  std::vector<int32_t> extended_ids;  ///< of each word of the context, or kPad
};

struct HistoryMatches {
  const History& history;
  const std::map<int32_t, int32_t>& token_indices;  ///< of the context's tokens among the input's
  const std::vector<std::string>& values;           ///< of each cell, normalized
  const std::vector<int32_t>& numbers;              ///< of those values, in the history's NameIndex
};

/// Adds the features that relate each cell and row to the history and to the other rows, and each token to
/// the cell that it spells.
void add_row_features(EncoderInput& input, const HistoryMatches& matches, const Symbols& symbols,
                      const Config& config);

}  // namespace polymath::weave
