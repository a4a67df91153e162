#include "retrieval/row_retriever.hpp"

#include <cmath>
#include <ranges>
#include <set>

namespace polymath {
namespace {

constexpr size_t kTurnsQueried = 8;
/// The heaviest. This is what bounds the time of a sample.
constexpr size_t kMostTerms = 32;

using Numbers = boost::unordered_flat_set<int32_t>;

/// The latest turn weighs most, and what the assistant says is less a wish than what is said to it.
double share_of(size_t age, Role role) {
  return (role == Role::kAssistant ? 0.5 : 1) / (1 + 3 * static_cast<double>(age));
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

}  // namespace

RowRetriever::RowRetriever(const KnowledgeIndex& index)
    : index_(index), rows_(*index.rows()), named_(rows_.budget.rows) {}

void RowRetriever::observe(const SegmentedText& turn, std::span<const Mention> mentions, Role role) {
  if (index_.store().rows.empty()) return;
  turns_.emplace_front(index_, turn, mentions, role);
  if (turns_.size() > kTurnsQueried) turns_.pop_back();
  for (const int32_t name : turns_.front().terms.names()) {
    for (const int32_t row : rows_.named_by(name) | std::views::reverse) named_.add(row);
  }
}

std::vector<int32_t> RowRetriever::best_rows(Entries entries, size_t most) const {
  std::set<std::pair<RowQuery::Kind, int64_t>> subjects;
  std::vector<Term> terms;
  for (size_t age = 0; age < turns_.size(); ++age) {
    const double share = share_of(age, turns_[age].role);
    for (const auto& [subject, term] : (turns_[age].terms.*entries)() | std::views::reverse) {
      if (subjects.insert(subject).second)
        terms.push_back({term.items, static_cast<int16_t>(std::ceil(share * term.weight))});
    }
  }
  std::ranges::stable_sort(terms, std::greater(), &Term::weight);
  terms.resize(std::min(terms.size(), kMostTerms));
  std::vector<int32_t> rows;
  for (const ScoredItem& row : best_items(terms, count_of(index_.store().rows), most))
    rows.push_back(row.item);
  return rows;
}

std::vector<int32_t> RowRetriever::rank_rows() const {
  const KnowledgeStore& store = index_.store();
  const int64_t most = rows_.budget.rows;
  const std::vector<int32_t>& whole = rows_.whole_rows;
  const std::vector<int32_t> fitting = best_rows(&RowQuery::entries, most + whole.size());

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
  append(best_rows(&RowQuery::parts, (most + 7) / 8));
  append(fitting);
  append(named_.items());
  // With nothing to go by, any rows are better than none.
  if (ranked.empty()) append(std::views::iota(0, count_of(store.rows)) | std::views::take(most));
  append(whole);
  return ranked;
}

std::vector<Span> RowRetriever::retrieve() const {
  const KnowledgeStore& store = index_.store();
  const auto is_whole = [&](int32_t row) { return std::ranges::binary_search(rows_.whole_rows, row); };
  const std::vector<int32_t> ranked = rank_rows();
  int64_t uncut = 0;
  for (const int32_t row :
       ranked | std::views::filter(std::not_fn(is_whole)) | std::views::take(rows_.budget.rows))
    uncut += store.rows[row].cells.size();
  Numbers said;
  for (const TurnQuery& turn : turns_) said.insert(turn.terms.names().begin(), turn.terms.names().end());

  std::vector<Span> runs;
  RowBudget left = rows_.budget;
  int64_t named_with_lists = 0;
  for (const int32_t row : ranked) {
    const Span all = store.rows[row].cells;
    if (is_whole(row)) runs.push_back(all);
    if (is_whole(row) || left.rows == 0) continue;
    std::vector<int32_t> cells = cut_lists(index_, all, uncut <= rows_.budget.cells ? uncut : 1, said);
    // Questions are about the rows named last, whose lists get 16, 12, 10... items under the usual budget.
    if (std::ssize(cells) < all.size() && std::ranges::count(named_.items(), row) > 0)
      cells = cut_lists(index_, all, std::max<int64_t>(1, rows_.budget.cells / 8 / (3 + named_with_lists++)),
                        said);
    // Only the best row is cut short rather than left out.
    if (std::ssize(cells) > left.cells && left.cells < rows_.budget.cells) continue;
    cells.resize(std::min(std::ssize(cells), left.cells));
    for (const int32_t cell : cells) runs.push_back({cell, cell + 1});
    --left.rows;
    left.cells -= std::ssize(cells);
  }
  return runs;
}

}  // namespace polymath
