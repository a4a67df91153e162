#include "corpus/shared/row_clues.hpp"

#include <cmath>
#include <map>

namespace polymath {
namespace {

// Chosen on CrossWOZ's validation split.
constexpr RowClues::Weighing kValueWeighing{60, 25};
constexpr RowClues::Weighing kRangeWeighing{60, 15};
constexpr RowClues::Weighing kLinkWeighing{60, 15};
constexpr RowClues::Weighing kPartWeighing{1, 25};
constexpr double kLabelWeight = 80;
constexpr double kMostLabels = 2;

/// Of a turn that pastes in a whole list, only the end is followed.
constexpr size_t kMostRanges = 16;
constexpr size_t kMostLinkingNames = 16;

void sort_distinct(std::vector<int32_t>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

bool is_inside_a_longer_one(Piece piece, std::span<const Mention> mentions) {
  const auto around = std::ranges::upper_bound(mentions, piece.begin, {},
                                               [](const Mention& mention) { return mention.piece.end; });
  return around != mentions.end() && around->piece.begin <= piece.begin && around->piece.end >= piece.end &&
         around->piece.end - around->piece.begin > piece.end - piece.begin;
}

/// How far a range lies from a column's usual amount, as a ratio.
double distance(const NumberRange& range, const NumberColumn& column) {
  const double stated = std::isfinite(range.most) ? range.most : range.least;
  return std::abs(std::asinh(stated) - std::asinh(column.sorted[column.sorted.size() / 2]));
}

}  // namespace

RowClues::RowClues(const KnowledgeIndex& index, const CutText& turn, std::span<const Mention> mentions)
    : index_(index) {
  add_values(turn, mentions, add_labels(turn));
  add_parts(turn, mentions);
  add_links();
}

int16_t RowClues::weight(Weighing weighing, size_t rows) const {
  const double rarity = std::log(static_cast<double>(index_.store().rows.size()) / static_cast<double>(rows));
  return static_cast<int16_t>(weighing.base + weighing.per_rarity * rarity);
}

std::vector<int32_t> RowClues::add_labels(const CutText& turn) {
  std::vector<int32_t> labels;
  for (size_t offset = 0; offset < turn.text().size(); next_character(turn.text(), offset))
    turn.for_each_name_at(index_.rows().labels, offset,
                          [&](int32_t label, size_t /*length*/) { labels.push_back(label); });
  sort_distinct(labels);
  const auto& tables = index_.store().tables;
  std::map<int32_t, double> shares;
  for (const int32_t label : labels) {
    const ItemList labelled = index_.rows().labelled.of(label);
    for (const int32_t table : labelled) shares[table] += 1 / static_cast<double>(labelled.size());
  }
  for (const auto& [table, share] : shares)
    entries_.push_back(
        {{kLabel, table},
         {tables[table].rows, static_cast<int16_t>(kLabelWeight * std::min(share, kMostLabels))}});
  return labels;
}

// In each table the range goes to one column that it narrows: one whose heading is said, or else the one
// whose amounts are nearest.
bool RowClues::add_range(const NumberRange& range, const std::vector<int32_t>& labels) {
  const auto& columns = index_.rows().numbers;
  const auto is_unsaid = [&](int32_t column) {
    return !std::ranges::binary_search(labels, columns[column].label);
  };
  const auto cost = [&](int32_t column) {
    return std::pair(is_unsaid(column), distance(range, columns[column]));
  };
  std::map<int32_t, int32_t> chosen;
  for (int32_t column = 0; column < count_of(columns); ++column) {
    const Span ranks = columns[column].ranks_in(range);
    if (ranks.empty() || ranks.size() == count_of(columns[column].sorted)) continue;
    if (range.least == range.most && is_unsaid(column)) continue;
    int32_t& best = chosen.try_emplace(columns[column].table, column).first->second;
    if (cost(column) < cost(best)) best = column;
  }
  size_t rows = 0;
  for (const auto& [table, column] : chosen) rows += columns[column].ranks_in(range).size();
  for (const auto& [table, column] : chosen) {
    const ItemBand band{index_.store().tables[table].rows.begin, columns[column].ranks,
                        columns[column].ranks_in(range)};
    // "Over 50 and under 90" are two subjects.
    entries_.push_back(
        {{kRange, 2 * column + (std::isfinite(range.least) ? 0 : 1)}, {band, weight(kRangeWeighing, rows)}});
  }
  return !chosen.empty();
}

void RowClues::add_values(const CutText& turn, std::span<const Mention> mentions,
                          const std::vector<int32_t>& labels) {
  const std::vector<NumberRange> ranges = ranges_in(turn.folded());
  std::vector<Piece> used;
  for (const NumberRange& range : std::span(ranges).last(std::min(ranges.size(), kMostRanges))) {
    if (!is_inside_a_longer_one(range.piece, mentions) && add_range(range, labels) &&
        range.least < range.most)
      used.push_back(range.piece);
  }
  for (const Mention& mention : mentions) {
    const size_t rows = index_.rows().holding.of(mention.name).size();
    const auto holds_it = [&](Piece range) {
      return range.begin <= mention.piece.begin && mention.piece.end <= range.end;
    };
    if (rows == 0 || std::ranges::any_of(used, holds_it)) continue;
    names_.push_back(mention.name);
    entries_.push_back(
        {{kValue, mention.name}, index_.rows().holding.clue(mention.name, weight(kValueWeighing, rows))});
  }
}

void RowClues::add_parts(const CutText& turn, std::span<const Mention> mentions) {
  const WordIndex& parts = index_.rows().parts;
  for (const Piece word : turn.words()) {
    const auto part = parts.find(turn.folded().substr(word.begin, word.end - word.begin));
    if (!part || is_inside_a_longer_one(word, mentions)) continue;
    parts_.push_back(
        {{kPart, *part},
         parts.postings().clue(*part, weight(kPartWeighing, parts.postings().of(*part).size()))});
  }
}

void RowClues::add_links() {
  const KnowledgeStore& store = index_.store();
  int32_t last_name = 0;
  for (const int32_t name : std::span(names_).last(std::min(names_.size(), kMostLinkingNames))) {
    for (const int32_t row : index_.rows().named_by(name)) {
      last_name = name;
      for (const auto& cell : slice(store.cells, store.rows[row].cells)) {
        const ItemList named = index_.rows().named_by(index_.name_of(cell.value));
        linked_.insert(linked_.end(), named.begin(), named.end());
      }
    }
  }
  sort_distinct(linked_);
  if (!linked_.empty())
    entries_.push_back({{kLink, last_name}, {ItemList(linked_), weight(kLinkWeighing, linked_.size())}});
}

}  // namespace polymath
