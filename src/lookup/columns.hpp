#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "knowledge/store.hpp"
#include "lookup/quantity.hpp"
#include "lookup/words.hpp"
#include "retrieval/hit.hpp"

// All four kinds of knowledge as tables that are stored by column. The triples of one head are a row, and so
// is an infobox or a document.
namespace polymath::lookup {

struct Collection;

struct Column {
  /// A cell, or one item of a cell that is a list.
  struct Entry {
    int32_t row;
    StringId text;       ///< the whole cell's
    int32_t item;        ///< the store's cell, triple, field or passage
    int32_t value = -1;  ///< in the catalogue's index, if it is text and not long
  };

  std::span<const Entry> of(int32_t row) const;
  size_t place_of(const Entry& entry) const { return &entry - entries.data(); }
  bool is_ordered() const { return type >= Type::kAmount; }

  std::string heading;
  std::string name;       ///< as a sentence has it: "start time"
  std::string opening;    ///< what the name leaves out: "has" or "number of"
  std::string meaning;    ///< one of the language's, or empty
  bool is_plain = false;  ///< whether the name says no more than that: "fee", and not "cleaning fee"
  std::string unit;       ///< of its amounts
  std::string heading_unit;
  Type type = Type::kText;
  bool has_odd_cells = false;  ///< such as "10-15" among amounts
  bool has_several = false;    ///< amounts in some row
  int32_t distinct = 0;        ///< values

  std::vector<Entry> entries;          ///< by row
  std::vector<double> amounts;         ///< of each entry, unless it is text; NaN where one does not parse
  const Collection* target = nullptr;  ///< the collection whose rows it names, if any
  std::vector<int32_t> targets;        ///< for each entry, such a row or -1
};

struct Collection {
  const Column& names() const { return columns[name_column]; }
  bool is_table() const { return kind == Hit::kCells; }

  Hit::Kind kind;
  std::string noun;                ///< for one row: "product"
  std::vector<std::string> nouns;  ///< the keys of all that say so
  int32_t rows = 0;
  size_t name_column = 0;
  std::vector<Column> columns;
};

/// Whether its numbers are codes, and no amounts.
bool is_label(const Column& column, const Language& language);
/// Whether a cell says no more than an empty one.
bool is_unknown(std::string_view cell, const Language& language);
/// Whether a meaning's words are for cells of that type.
bool suits(Type type, std::string_view meaning, const Language& language);
/// Whether it is the first of those.
bool is_usual(Type type, std::string_view meaning, const Language& language);
std::string_view name_of(Type type);

/// With their columns' types and meanings, but no values or links yet. The largest comes first, and the
/// documents last.
std::vector<Collection> collect(const KnowledgeStore& store, const Language& language);

}  // namespace polymath::lookup
