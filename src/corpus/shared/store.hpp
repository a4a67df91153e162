#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/count_of.hpp"
#include "corpus/encoded.hpp"
#include "corpus/knowledge_files.hpp"

namespace polymath {

/// The most that a sample retrieves from shared tables.
struct RowBudget {
  int64_t rows = 32;
  int64_t cells = 400;
};

/// The knowledge that all dialogues share, as flat arrays that a pack stores once. A Word here is an index
/// into the store's own spellings.
struct KnowledgeStore {
  struct Table {
    Word name;
    Span columns;
    Span rows;
  };
  struct Row {
    int32_t table;
    Span cells;
  };
  struct Cell {
    Word column;
    Word value;
  };
  using Triple = EncodedDialogue::Triple;
  struct Text {
    Word title;
    Word section;
    Word body;
    Span tokens;
  };
  struct Infobox {
    Word title;
    Span fields;
  };
  struct Field {
    Word key;
    Word value;
    Span tokens;
  };
  struct Line {
    int32_t file;
    int32_t number;
  };

  std::vector<char> letters;
  std::vector<int32_t> letter_ends;
  std::vector<Table> tables;
  std::vector<Word> columns;
  std::vector<Row> rows;
  std::vector<Cell> cells;
  std::vector<Triple> triples;
  std::vector<Text> texts;
  std::vector<Infobox> infoboxes;
  std::vector<Field> fields;
  std::vector<Span> tokens;  ///< bytes of a text's body or a field's value; the index cuts them
  RowBudget budget;

  // Where each item stands in the user's files.
  std::vector<std::string> files;
  std::vector<Line> row_lines, triple_lines, text_lines, infobox_lines;

  std::string_view spelling(Word word) const {
    return {letters.data() + (word == 0 ? 0 : letter_ends[word - 1]), letters.data() + letter_ends[word]};
  }
  int32_t words() const { return count_of(letter_ends); }
  int32_t row_of(int32_t cell) const;
  Place place(Line line) const { return {files[line.file], line.number}; }
  /// Such as "2 tables with 130 rows, 12 passages".
  std::string describe() const;
};

}  // namespace polymath
