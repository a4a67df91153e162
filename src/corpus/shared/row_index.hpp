#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "corpus/names.hpp"
#include "corpus/shared/numbers.hpp"
#include "corpus/shared/store.hpp"
#include "corpus/shared/word_index.hpp"

namespace polymath {

/// A column in which most cells are amounts.
struct NumberColumn {
  int32_t table;
  int32_t label;               ///< its heading's
  std::vector<double> sorted;  ///< with repeats
  std::vector<int32_t> ranks;  ///< for each row of the table, a place in `sorted`, or -1

  /// The places of the amounts in a range.
  Span ranks_in(const NumberRange& range) const;
};

/// The ways from what is said to the rows of shared tables.
struct RowIndex {
  /// `name_of` numbers the store's words so that those that differ only in letter case are one name.
  RowIndex(const KnowledgeStore& store, const std::vector<int32_t>& name_of, int32_t names,
           Tokenizer& tokenizer);

  /// None if it leads so many rows that it is no more than a value.
  ItemList named_by(int32_t name) const;

  Postings leading;      ///< by name: the rows with it in their first column
  CluePostings holding;  ///< by name: the rows with it in any cell
  WordIndex parts;       ///< of the rows' names
  NameIndex labels;      ///< the names of tables and columns
  Postings labelled;     ///< by label: the tables
  std::vector<NumberColumn> numbers;
  std::vector<int32_t> whole_rows;  ///< of the tables that every sample gets whole, ascending
};

}  // namespace polymath
