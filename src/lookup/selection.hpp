#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lookup/filter.hpp"
#include "lookup/question.hpp"

// From a lookup's clauses to the rows that they mean.
namespace polymath::lookup {

/// The rows that meet some clauses.
struct Subject {
  const Collection* collection;
  std::vector<Filter> filters;
  RowBits rows;

  /// Null unless its rows were asked for by name.
  const Filter* name() const;
};

/// Why some clauses mean no rows.
struct Miss {
  enum Kind : uint8_t { kNoSuchThing, kNoSuchColumn, kUnclear };

  Kind kind;
  std::string words;
};

/// The arguments must outlive it.
class Selector {
 public:
  Selector(const Catalogue& catalogue, const Question& question)
      : catalogue_(catalogue), question_(question) {}

  /// In the collection that best fits the clauses and the columns that are `asked` for. A value that both
  /// names a row and fills a column is taken for the name if the lookup `wants_one` row.
  std::variant<Subject, Miss> select(const Clauses& clauses, const Clauses& asked, bool wants_one) const;
  /// Of a clause with a sign.
  std::variant<Filter, Miss> compare(const Collection& collection, const Clause& clause) const;

 private:
  struct Fit;

  void add(Fit& fit, const Clause& clause, bool wants_one) const;
  bool add_value(Fit& fit, std::string_view said, bool wants_one) const;
  std::optional<Filter> filter_for(const Collection& collection, std::string_view said, bool wants_one,
                                   bool& is_unclear) const;
  Match match(std::string_view said, const auto& by) const;
  void widen(Match& match, const Column& column) const;
  /// Empty if the word is an ordinal that names nothing.
  std::optional<std::string> name_by_order(std::string_view ordinal) const;
  std::optional<Quantity> quantity_of(std::string_view said) const;
  std::optional<double> amount_of(std::string_view said, const Column& column) const;
  std::optional<std::string> longer_name(const Filter& filter) const;
  void narrow_by_history(Subject& subject) const;

  const Catalogue& catalogue_;
  const Question& question_;
};

}  // namespace polymath::lookup
