#pragma once

#include <map>

#include "lookup/columns.hpp"
#include "text/names.hpp"

namespace polymath::lookup {

/// The words that point to a column: those of its heading, its unit and its meaning. A model that is shown
/// where they point follows a word that no drill had. The arguments must outlive it.
class Cues {
 public:
  Cues(std::span<const Collection> collections, const Language& language);

  /// The names of the few columns that the words point to, in the order said.
  std::vector<std::string_view> columns_for(TextWords words) const;
  /// The name of the one column that each of the words points to, if there is one.
  std::string_view column_for_all(TextWords words) const;

 private:
  using Names = std::vector<std::string_view>;
  using Index = std::map<std::string, Names, std::less<>>;

  void add(const Column& column, const Collection& main);
  Names columns_for(const std::string& word) const;
  /// Of the first word, and of the phrases that it begins.
  Names columns_at(TextWords words) const;

  const Language& language_;
  Index by_word_, by_stem_;
  NameIndex near_;
  std::vector<const Names*> by_near_;  ///< by their numbers there
};

}  // namespace polymath::lookup
