#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "lookup/doubts.hpp"
#include "lookup/execution.hpp"

// The steps that go over many rows.
namespace polymath::lookup {
namespace {

constexpr size_t kMostNames = 10;

/// Calls `visit(entry, amount)` on each of the rows' cells that is one.
void for_each_amount(const Column& column, const RowBits& rows, auto visit) {
  // Whether a row is among them is too random to branch on, so their places are gathered first.
  std::array<size_t, 1024> places{};
  for (size_t first = 0; first < column.entries.size(); first += places.size()) {
    size_t found = 0;
    for (size_t place = first; place < std::min(first + places.size(), column.entries.size()); ++place) {
      places[found] = place;
      found += static_cast<size_t>(rows[column.entries[place].row]);
    }
    for (const size_t place : std::span(places).first(found)) {
      const Column::Entry& entry = column.entries[place];
      const bool is_repeat = column.has_several && place > 0 && column.entries[place - 1].row == entry.row;
      if (!is_repeat && !std::isnan(column.amounts[place])) visit(entry, column.amounts[place]);
    }
  }
}

/// As triples may give one head two populations.
bool has_rival_amounts(const Column& column, const RowBits& rows) {
  for (size_t place = 1; column.has_several && place < column.entries.size(); ++place) {
    const int32_t row = column.entries[place].row;
    if (rows[row] && row == column.entries[place - 1].row &&
        column.amounts[place] != column.amounts[place - 1])
      return true;
  }
  return false;
}

}  // namespace

std::optional<Execution::Range> Execution::range_of(const Step& step) {
  std::optional<Range> range;
  std::vector<Wording> scopes;
  // Two things that are compared or added up are one row each.
  const bool are_named = step.subjects.size() > 1 && step.verb != Verb::kList && step.verb != Verb::kCount;
  for (const Clauses& clauses : step.subjects.empty() ? std::vector<Clauses>(1) : step.subjects) {
    std::optional<Subject> subject = select(clauses, step.asked, are_named);
    if (!subject) return std::nullopt;
    if (are_named && (subject->name() != nullptr || subject->rows.none()) && rows_to_tell(*subject).empty())
      return std::nullopt;
    if (range && range->subject.collection != subject->collection) {
      decline(Abstention::kNotSure, "not_sure");
      return std::nullopt;
    }
    if (!are_named || subject->rows.count() > 1) scopes.push_back(phrasing_.scope(*subject, true));
    if (range) range->subject.rows |= subject->rows;
    if (!range) range = {std::move(*subject)};
  }
  if (!range) return range;
  if (scopes.size() == std::max<size_t>(1, step.subjects.size())) range->scope = phrasing_.list(scopes);
  if (range->scope.empty() && range->subject.rows.count() > kMostNames) {
    decline(Abstention::kNotSure, "not_sure");
    return std::nullopt;
  }
  if (range->subject.rows.any()) return range;
  decline(Abstention::kNoSuchThing, "none", {{"rows", range->scope}});
  return std::nullopt;
}

void Execution::cite_rows(const Collection& collection, const Column& column, const RowBits& rows) {
  reply_.all_rows += static_cast<int64_t>(rows.count());
  for (const int32_t row : first_rows(rows, Reply::kMostRows)) {
    if (const auto cells = column.of(row); !cells.empty())
      reply_.rows.push_back({collection.kind, cells[0].item});
  }
}

void Execution::list(const Step& step) {
  if (find_in_pages(step)) return;
  const std::optional<Range> range = range_of(step);
  if (!range) return;
  const auto& [collection, filters, rows] = range->subject;
  const std::vector<int32_t> first = first_rows(rows, kMostNames);
  if (first.size() == 1 && range->subject.name() != nullptr) {
    describe(*collection, first[0]);
    return;
  }
  std::vector<Wording> names;
  names.reserve(first.size());
  for (const int32_t row : first) names.push_back(phrasing_.distinct_name(*collection, row, first));
  const size_t all = rows.count();
  reply_.all_rows += static_cast<int64_t>(all);
  const bool is_one = all == 1 && step.subjects.size() < 2;
  reply_.say(phrasing_.reply(is_one ? "list_one" : (all > first.size() ? "list_some" : "list"),
                             {{"count", Wording::computed(std::to_string(all))},
                              {"rows", is_one ? phrasing_.scope(range->subject, false) : range->scope},
                              {"names", phrasing_.list(names)}}));
}

void Execution::tell_stock(const Step& step, const Subject& subject) {
  const Collection& collection = *subject.collection;
  const auto stock = std::ranges::find(collection.columns, "stock", &Column::meaning);
  const auto is_another = [&](std::string_view name) { return name != stock->name; };
  if (stock == collection.columns.end() || subject.rows.count() != step.subjects.size() ||
      std::ranges::any_of(question_.columns_in(question_.last()), is_another) ||
      misses_column(*stock, subject.name()->said, question_, catalogue_)) {
    decline(Abstention::kNotSure, "not_sure");
    return;
  }
  for (const int32_t row : first_rows(subject.rows, kMostNames)) tell(collection, row, {{&*stock}});
}

void Execution::count(const Step& step) {
  const std::optional<Range> range = range_of(step);
  if (!range) return;
  const auto& [collection, filters, rows] = range->subject;
  const Filter* name = range->subject.name();
  // "How many Fenwicks are there?" asks for no number of rows.
  if (step.asked.empty() && name != nullptr && !name->match.is_partial) {
    tell_stock(step, range->subject);
    return;
  }
  const std::vector<Route> routes =
      step.asked.empty() ? std::vector<Route>() : catalogue_.routes(*collection, step.asked[0].column);
  // "How many kinds of rug?" counts the rugs.
  if (step.asked.empty() ||
      (routes.size() == 1 && std::ranges::count(filters, routes[0], &Filter::route) > 0)) {
    if (rows.count() == 1) {
      list(step);
      return;
    }
    cite_rows(*collection,
              filters.empty() || collection->is_table() || filters[0].route.link != nullptr
                  ? collection->names()
                  : *filters[0].route.column,
              rows);
    reply_.say(phrasing_.reply(
        "count", {{"count", Wording::computed(std::to_string(rows.count()))}, {"rows", range->scope}}));
    return;
  }
  if (routes.empty()) {
    decline({Miss::kNoSuchColumn, step.asked[0].column});
    return;
  }
  const Column& column = *routes[0].column;
  if (column.type == Type::kAmount && rows.count() == 1) {
    tell(*collection, first_rows(rows, 1)[0], routes);
    return;
  }
  if (routes.size() > 1 || routes[0].link != nullptr || column.type != Type::kText) {
    decline(Abstention::kNotSure, "not_sure");
    return;
  }
  RowBits is_seen(catalogue_.values().size());
  std::vector<Wording> values;
  for (const Column::Entry& entry : column.entries) {
    if (entry.value < 0 || !rows[entry.row] || is_seen.test_set(entry.value) || values.size() > kMostNames)
      continue;
    const bool is_whole_cell = column.of(entry.row).size() == 1;
    values.push_back(is_whole_cell
                         ? phrasing_.value(*collection, column, entry.row)
                         : Wording(catalogue_.values().key(entry.value), {collection->kind, entry.item}));
  }
  if (values.empty()) {
    decline(Abstention::kEmptyCell, "empty_cell", {{"column", column.name}, {"name", range->scope}});
    return;
  }
  if (values.size() > kMostNames) values.back() = phrasing_.reply("others");
  reply_.all_rows += static_cast<int64_t>(rows.count());
  const Language& language = catalogue_.language();
  reply_.say(phrasing_.reply("distinct",
                             {{"count", Wording::computed(std::to_string(is_seen.count()))},
                              {"columns", values.size() > 1 ? language.plural(column.name) : column.name},
                              {"rows", range->scope},
                              {"values", phrasing_.list(values)}}));
}

// It declines unless each row that was named has an amount there.
const Column* Execution::column_to_compute(const Step& step, const Range& range) {
  const Collection& collection = *range.subject.collection;
  const std::vector<Route> routes = catalogue_.routes(collection, step.asked[0].column, step.asked[0].link);
  if (routes.empty()) {
    decline({Miss::kNoSuchColumn, step.asked[0].column});
    return nullptr;
  }
  const Column& column = *routes[0].column;
  const bool is_extreme = step.verb == Verb::kLowest || step.verb == Verb::kHighest;
  const bool is_usable = routes.size() == 1 && routes[0].link == nullptr &&
                         (is_extreme ? column.is_ordered() : column.type == Type::kAmount) &&
                         !has_rival_amounts(column, range.subject.rows);
  const auto lacks_it = [&](int32_t row) {
    return column.of(row).empty() || std::isnan(column.amounts[column.place_of(column.of(row)[0])]);
  };
  const std::vector<int32_t> named = first_rows(range.subject.rows, range.scope.empty() ? kMostNames : 0);
  if (is_usable && std::ranges::none_of(named, lacks_it)) return &column;
  // The cells themselves are the next best thing, but no answer.
  const bool had_fact = reply_.has_fact;
  for (const int32_t row : named) tell(collection, row, routes);
  // They do show how two colours differ.
  if (step.verb == Verb::kDifference && !column.is_ordered() && !named.empty()) return nullptr;
  reply_.has_fact = had_fact;
  if (!is_usable || !reply_.first_reason)
    decline(Abstention::kNotSure, named.empty() ? "not_sure" : "cannot_compute");
  return nullptr;
}

void Execution::find_extreme(const Step& step) {
  const std::optional<Range> range = range_of(step);
  const Column* column = range ? column_to_compute(step, *range) : nullptr;
  if (!range || column == nullptr) return;
  const auto& [collection, filters, rows] = range->subject;
  if (rows.count() == 1 && range->subject.name() != nullptr && !range->subject.name()->match.is_partial) {
    // "The top speed of X" is a cell, but "X or Y?" has lost one of its rows.
    const auto compares = [&](const TextWord& word) {
      return catalogue_.language().is_in("comparing", word.key);
    };
    if (std::ranges::any_of(question_.last().words, compares)) {
      decline(Abstention::kNotSure, "not_sure");
    } else {
      tell(*collection, first_rows(rows, 1)[0], step.asked);
    }
    return;
  }
  const double direction = step.verb == Verb::kLowest ? 1 : -1;
  double best = std::numeric_limits<double>::infinity();
  std::vector<int32_t> winners;
  size_t known = 0;
  for_each_amount(*column, rows, [&](const Column::Entry& entry, double amount) {
    ++known;
    if (direction * amount > best) return;
    if (direction * amount < std::exchange(best, direction * amount)) winners.clear();
    if (winners.size() <= kMostNames) winners.push_back(entry.row);
  });
  if (winners.empty()) {
    decline(Abstention::kEmptyCell, "empty_cell", {{"column", column->name}, {"name", range->scope}});
    return;
  }

  std::vector<Wording> names;
  names.reserve(winners.size());
  for (const int32_t row : winners) names.push_back(phrasing_.distinct_name(*collection, row, winners));
  if (names.size() > kMostNames) names.back() = phrasing_.reply("others");
  cite_rows(*collection, *column, rows);
  const std::string degree =
      fmt::format("{}{}", step.verb == Verb::kLowest ? "low" : "high", rows.count() == 2 ? "er" : "est");
  const bool are_all_equal = winners.size() > 1 && winners.size() == rows.count();
  const Wording claim = phrasing_.reply(
      winners.size() > 1 ? "extremes" : "extreme",
      {{"names", phrasing_.list(names)},
       {"most", Wording::computed(phrasing_.degree(*column, are_all_equal ? "same" : degree))},
       {"value", phrasing_.value(*collection, *column, winners[0])}});
  reply_.say(range->scope.empty() ? claim
                                  : phrasing_.reply("among", {{"rows", range->scope}, {"claim", claim}}));
  if (known < rows.count()) left_out_.push_back(column);
  for (const int32_t row : step.asked.size() > 1 ? winners : std::vector<int32_t>())
    tell(*collection, row, std::span(step.asked).subspan(1));
}

void Execution::add_up(const Step& step) {
  const std::optional<Range> range = range_of(step);
  const Column* column = range ? column_to_compute(step, *range) : nullptr;
  if (!range || column == nullptr) return;
  const auto& [collection, filters, rows] = range->subject;
  // Two of one thing, or a thing that was several rows, would give a sum of something else.
  if ((step.subjects.size() > 1 && step.verb != Verb::kAverage && rows.count() != step.subjects.size()) ||
      (step.verb == Verb::kDifference && step.subjects.size() != 2)) {
    decline(Abstention::kNotSure, "not_sure");
    return;
  }
  if (rows.count() == 1) {
    tell(*collection, first_rows(rows, 1)[0], step.asked);
    return;
  }
  long double sum = 0;
  size_t known = 0;
  const Column::Entry* example = nullptr;
  for_each_amount(*column, rows, [&](const Column::Entry& entry, double amount) {
    sum = step.verb == Verb::kDifference && known == 1 ? std::abs(sum - amount) : sum + amount;
    example = known++ == 0 ? &entry : example;
  });
  if (example == nullptr) {
    decline(Abstention::kEmptyCell, "empty_cell", {{"column", column->name}, {"name", range->scope}});
    return;
  }
  const bool is_average = step.verb == Verb::kAverage;
  std::vector<Wording> names;
  for (const int32_t row : first_rows(rows, range->scope.empty() ? kMostNames : 0))
    names.push_back(phrasing_.name(*collection, row));
  cite_rows(*collection, *column, rows);
  reply_.say(phrasing_.reply(
      is_average ? "average" : (step.verb == Verb::kTotal ? "total" : "difference"),
      {{"column", column->name},
       {"rows", names.empty() ? phrasing_.reply("all", {{"rows", range->scope}}) : phrasing_.list(names)},
       {"value", Phrasing::amount(*column, static_cast<double>(is_average ? sum / known : sum),
                                  catalogue_.text_of(*example), is_average ? 2 : 0)}}));
  if (known < rows.count()) left_out_.push_back(column);
}

}  // namespace polymath::lookup
