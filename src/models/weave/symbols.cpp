#include "models/weave/symbols.hpp"

#include <set>

#include "common/text.hpp"
#include "models/word_model.hpp"

namespace polymath::weave {
namespace {

/// A tag is "@table.column", and either part may hold a dot.
std::vector<std::vector<std::string>> columns_by_table(const Lexicon& lexicon) {
  std::vector<std::vector<std::string>> columns(lexicon.tables.size());
  for (const std::string_view tag : lexicon.tags.words()) {
    for (size_t dot = tag.find('.'); dot != std::string_view::npos; dot = tag.find('.', dot + 1)) {
      const int32_t table = lexicon.tables.id(tag.substr(1, dot - 1));
      if (table != kUnknown) columns[table].emplace_back(tag.substr(dot + 1));
    }
  }
  return columns;
}

Vocabulary names_of_labels(const Lexicon& lexicon, std::vector<std::vector<std::string>> lists) {
  lists.push_back(lexicon.keys.words());
  lists.push_back(lexicon.relations.words());
  std::set<std::string> names;
  for (const auto& list : lists) {
    for (const std::string& label : list) names.insert(fold_case(label));
  }
  return Vocabulary({names.begin(), names.end()});
}

}  // namespace

Symbols::Symbols(Lexicon lexicon)
    : lexicon_(std::move(lexicon)),
      columns_(columns_by_table(lexicon_)),
      names_(names_of_labels(lexicon_, columns_)),
      first_table_(feature(Feature::kCount, 0)),
      first_tag_(first_table_ + lexicon_.tables.size()),
      first_relation_(first_tag_ + lexicon_.tags.size()),
      first_name_(first_relation_ + 2 * lexicon_.relations.size()),
      first_link_(first_name_ + names_.size()) {}

std::vector<std::string> Symbols::row_names() const {
  RowNames rows;
  rows.add("feature", first_table_).add("table", lexicon_.tables).add("tag", lexicon_.tags);
  for (RowNames relations; const std::string& relation : relations.add("relation", lexicon_.relations).all)
    rows.add(relation, 2);
  return rows.add("name", names_).add("link", names_).all;
}

int32_t Symbols::name(std::string_view label) const { return first_name_ + names_.id(fold_case(label)); }

Symbols::Label Symbols::column(std::string_view table, std::string_view column) const {
  return {first_tag_ + lexicon_.tags.id(tag_of(table, column)), name(column)};
}

Symbols::Label Symbols::relation(std::string_view relation, bool to_head) const {
  return {first_relation_ + 2 * lexicon_.relations.id(relation) + (to_head ? 1 : 0), name(relation)};
}

}  // namespace polymath::weave
