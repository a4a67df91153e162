#include "corpus/shared/row_retriever.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <cmath>
#include <ranges>
#include <set>

namespace polymath {
namespace {

constexpr size_t kTurnsHeard = 8;
/// The heaviest. This is what bounds the time of a sample.
constexpr size_t kMostClues = 32;

using Numbers = boost::unordered_flat_set<int32_t>;

/// The latest turn weighs most, and what the system says is less a wish than what is said to it.
double share_of(size_t age, Speaker speaker) {
  return (speaker == Speaker::kSystem ? 0.5 : 1) / (1 + 3 * static_cast<double>(age));
}

/// A row's cells, with each list cut to its first `items` and those that were `said`.
std::vector<int32_t> cut_lists(const KnowledgeIndex& index, Span row, int64_t items, const Numbers& said) {
  const auto& cells = index.store().cells;
  std::vector<int32_t> kept;
  int64_t place = 0;
  for (int32_t cell = row.begin; cell < row.end; ++cell) {
    place = cell > row.begin && cells[cell - 1].column == cells[cell].column ? place + 1 : 0;
    if (place < items || said.contains(index.name_of(cells[cell].value))) kept.push_back(cell);
  }
  return kept;
}

void add_runs(int32_t row, const std::vector<int32_t>& cells, std::vector<Picks::Run>& runs) {
  for (const int32_t cell : cells) {
    if (cell == cells.front() || runs.back().cells.end != cell) runs.push_back({row, {cell, cell}});
    ++runs.back().cells.end;
  }
}

}  // namespace

RowRetriever::RowRetriever(const KnowledgeIndex& index) : index_(index), named_(index.store().budget.rows) {}

void RowRetriever::hear(const CutText& turn, std::span<const Mention> mentions, Speaker speaker) {
  if (index_.store().rows.empty()) return;
  turns_.emplace_front(index_, turn, mentions, speaker);
  if (turns_.size() > kTurnsHeard) turns_.pop_back();
  for (const int32_t name : turns_.front().clues.names()) {
    for (const int32_t row : index_.rows().named_by(name) | std::views::reverse) named_.add(row);
  }
}

std::vector<int32_t> RowRetriever::best_rows(Entries entries, size_t most) const {
  std::set<std::pair<RowClues::Kind, int64_t>> subjects;
  std::vector<Clue> clues;
  for (size_t age = 0; age < turns_.size(); ++age) {
    const double share = share_of(age, turns_[age].speaker);
    for (const auto& [subject, clue] : (turns_[age].clues.*entries)() | std::views::reverse) {
      if (subjects.insert(subject).second)
        clues.push_back({clue.items, static_cast<int16_t>(std::ceil(share * clue.weight))});
    }
  }
  std::ranges::stable_sort(clues, std::greater(), &Clue::weight);
  clues.resize(std::min(clues.size(), kMostClues));
  return best_items(clues, count_of(index_.store().rows), most);
}

std::vector<int32_t> RowRetriever::rank_rows() const {
  const KnowledgeStore& store = index_.store();
  const int64_t most = store.budget.rows;
  const std::vector<int32_t>& whole = index_.rows().whole_rows;
  const std::vector<int32_t> fitting = best_rows(&RowClues::entries, most + whole.size());

  std::vector<int32_t> ranked;
  Numbers seen;
  const auto append = [&](auto&& rows) {
    for (const int32_t row : rows) {
      if (seen.insert(row).second) ranked.push_back(row);
    }
  };
  // Each way of finding rows has its part of the budget, so that none crowds out the rest.
  append(named_.items() | std::views::take((most + 3) / 4));
  append(fitting | std::views::take(most / 4));
  append(best_rows(&RowClues::parts, (most + 7) / 8));
  append(fitting);
  append(named_.items());
  // With nothing to go by, any rows are better than none.
  if (ranked.empty()) append(std::views::iota(0, count_of(store.rows)) | std::views::take(most));
  append(whole);
  return ranked;
}

void RowRetriever::pick(std::vector<Picks::Run>& runs) const {
  const KnowledgeStore& store = index_.store();
  const auto is_whole = [&](int32_t row) {
    return std::ranges::binary_search(index_.rows().whole_rows, row);
  };
  const std::vector<int32_t> ranked = rank_rows();
  int64_t uncut = 0;
  for (const int32_t row :
       ranked | std::views::filter(std::not_fn(is_whole)) | std::views::take(store.budget.rows))
    uncut += store.rows[row].cells.size();
  Numbers said;
  for (const Heard& turn : turns_) said.insert(turn.clues.names().begin(), turn.clues.names().end());

  RowBudget left = store.budget;
  int64_t named_with_lists = 0;
  for (const int32_t row : ranked) {
    const Span all = store.rows[row].cells;
    if (is_whole(row)) runs.push_back({row, all});
    if (is_whole(row) || left.rows == 0) continue;
    std::vector<int32_t> cells = cut_lists(index_, all, uncut <= store.budget.cells ? uncut : 1, said);
    // Questions are about the rows named last, whose lists get 16, 12, 10... items under the usual budget.
    if (std::ssize(cells) < all.size() && std::ranges::count(named_.items(), row) > 0)
      cells = cut_lists(index_, all, std::max<int64_t>(1, store.budget.cells / 8 / (3 + named_with_lists++)),
                        said);
    // Only the best row is cut short rather than left out.
    if (std::ssize(cells) > left.cells && left.cells < store.budget.cells) continue;
    cells.resize(std::min(std::ssize(cells), left.cells));
    add_runs(row, cells, runs);
    --left.rows;
    left.cells -= std::ssize(cells);
  }
}

}  // namespace polymath
