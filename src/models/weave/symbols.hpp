#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "samples/lexicon.hpp"

namespace polymath::weave {

/// The categorical features of a word, cell, row or step, besides its spelling. None depends on a
/// language or on a particular table.
enum class Feature : uint8_t {
  // Of a word of the history, a text or an infobox.
  kSource,
  kTurnsAgo,
  kShape,
  kPlace,
  kInHistory,
  kKeyAsked,
  kFieldInHistory,
  kSpellsCell,
  // Of a cell.
  kRole,
  kMentioned,
  kAsked,
  kOverlap,
  kEarlierOverlap,
  kColumnAsked,
  kListPlace,
  kListLength,
  kNamesRow,
  kRank,
  kRankAmongFitting,
  kComparison,
  kRange,
  // Of a row.
  kNamed,
  kRecency,
  kRecencyInTable,
  kFitNow,
  kFitNowBehind,
  kFitEverBehind,
  kFittingRows,
  kRowPlace,
  kTableRows,
  kLinked,
  // Of a step of the answer.
  kLastWord,
  kRun,
  kListEmitted,
  kListLeft,
  kCount
};

/// Rows of the embedding table besides words: feature levels, then the labels seen in training.
class Symbols {
 public:
  static constexpr int32_t kLevels = 12;

  /// The symbols of a column, an infobox's key or a relation.
  struct Label {
    int32_t own = 0;   ///< within its table
    int32_t name = 0;  ///< wherever it stands, so that a renamed table keeps its meaning
  };

  explicit Symbols(Lexicon lexicon);

  const Lexicon& lexicon() const { return lexicon_; }
  int32_t size() const { return first_link_ + names_.size(); }
  std::vector<std::string> row_names() const;

  static int32_t feature(Feature feature, int64_t level) {
    return 1 + static_cast<int32_t>(feature) * kLevels +
           static_cast<int32_t>(std::min<int64_t>(level, kLevels - 1));
  }
  int32_t table(std::string_view name) const { return first_table_ + lexicon_.tables.id(name); }
  Label column(std::string_view table, std::string_view column) const;
  Label key(std::string_view key) const { return {0, name(key)}; }
  Label relation(std::string_view relation, bool to_head) const;
  /// For a row that another names under this label.
  int32_t link(const Label& label) const { return label.name - first_name_ + first_link_; }

  /// The columns that training saw in a table.
  const std::vector<std::string>& columns_of(std::string_view table) const {
    return columns_[lexicon_.tables.id(table)];
  }

 private:
  int32_t name(std::string_view label) const;

  Lexicon lexicon_;
  std::vector<std::vector<std::string>> columns_;
  Vocabulary names_;
  int32_t first_table_, first_tag_, first_relation_, first_name_, first_link_;
};

/// Symbols whose embeddings are summed. Zero is none.
template <size_t kSize>
class FeatureBag {
 public:
  static constexpr int64_t kSlots = kSize;

  void add(int32_t symbol) { symbols_.at(used_++) = symbol; }
  /// A level past the last counts as the last.
  void add(Feature feature, int64_t level) { add(Symbols::feature(feature, level)); }
  const std::array<int32_t, kSize>& symbols() const { return symbols_; }

 private:
  std::array<int32_t, kSize> symbols_{};
  size_t used_ = 0;
};

}  // namespace polymath::weave
