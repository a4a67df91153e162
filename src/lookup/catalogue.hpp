#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>

#include "lookup/cues.hpp"
#include "lookup/value_index.hpp"

namespace polymath::lookup {

/// A column as some collection reaches it: its own, or one of the collection that a `link` names rows of.
struct Route {
  const Column* column;
  const Column* link = nullptr;

  bool operator==(const Route&) const = default;
};

/// A store, ready for lookups. The arguments must outlive it, and threads may read it at once.
class Catalogue : boost::noncopyable {
 public:
  struct Holder {
    const Collection* collection;
    const Column* column;

    bool is_name() const { return column == &collection->names(); }
  };

  Catalogue(const KnowledgeStore& store, const Language& language);

  const KnowledgeStore& store() const { return store_; }
  const Language& language() const { return language_; }
  const ValueIndex& values() const { return values_; }
  const Cues& cues() const { return *cues_; }
  /// The one with most rows comes first. Documents are none of them.
  std::span<const Collection> collections() const { return std::span(collections_).first(searched_); }

  std::string_view text_of(const Column::Entry& entry) const { return store_.strings[entry.text]; }
  /// The columns that have a value, and the titles of documents last.
  std::vector<Holder> holders_of(int32_t value) const;
  bool is_held(int32_t value, const auto& by) const {
    return std::ranges::any_of(holding_.of(value), [&](int32_t holder) { return by(holders_[holder]); });
  }

  /// If just one has that name.
  std::optional<int32_t> row_named(const Collection& collection, int32_t value) const;

  /// The columns that some words mean: by their heading, else by meaning, else as a part of their heading
  /// or `by_cues`.
  /// Own ones hide those of linked tables. `link` names the only link to follow.
  std::vector<Route> routes(const Collection& collection, std::string_view words, std::string_view link = {},
                            bool by_cues = true) const;
  /// A line for each column's name, and for each heading of the language. A model may still write the name
  /// that a column had in training.
  const std::string& column_words() const { return column_words_; }
  /// Whether the words are a noun for its rows.
  bool is_noun_for(const Collection& collection, std::string_view words) const;

 private:
  void index_values(Column& column, bool is_name);
  void index_keys(const Column& column);
  void link(Column& column, const Collection& own, const Collection& target);

  const KnowledgeStore& store_;
  const Language& language_;
  std::vector<Collection> collections_;
  size_t searched_ = 0;
  std::string column_words_;
  ValueIndex values_;
  std::unique_ptr<const Cues> cues_;
  std::vector<Holder> holders_;
  Postings holding_;  ///< by value: its holders
  std::map<const Column*, std::vector<int32_t>>
      keys_;  ///< of names and ids: each value's row, or less than 0
};

}  // namespace polymath::lookup
