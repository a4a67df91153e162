#include "lookup/execution.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "lookup/doubts.hpp"

namespace polymath::lookup {
namespace {

/// Past so many rows, a question about each gets a question back.
constexpr size_t kMostRowsTold = 8;
constexpr size_t kFactsAbout = 4, kSentencesAbout = 3, kMostOffered = 6;

}  // namespace

Reply Execution::run(const Lookup& lookup) {
  reply_ = {};
  if (leaves_words_out(lookup, question_, catalogue_)) {
    decline(Abstention::kNotSure, "not_sure");
  } else {
    for (const Step& step : lookup) run(step);
  }
  for (const Column* column : std::exchange(left_out_, {}))
    reply_.add(
        phrasing_.reply(column->has_odd_cells ? "some_odd" : "some_empty", {{"column", column->name}}));
  return std::move(reply_);
}

void Execution::run(const Step& step) {
  switch (step.verb) {
    case Verb::kShow:
    case Verb::kAbout:
    case Verb::kCheck:
      if (step.subjects.empty() && !quote_answer(question_.last().text, pages_.general()))
        decline(Abstention::kAmbiguous, "which_thing");
      for (const Clauses& clauses : step.subjects) show(step, clauses);
      break;
    case Verb::kList:
      list(step);
      break;
    case Verb::kCount:
      count(step);
      break;
    case Verb::kLowest:
    case Verb::kHighest:
      if (!compare_pages(step)) find_extreme(step);
      break;
    case Verb::kTotal:
    case Verb::kAverage:
    case Verb::kDifference:
      add_up(step);
      break;
    case Verb::kRead:
      read(step);
      break;
    case Verb::kGreet:
      reply_.say(phrasing_.reply("greeting"));
      break;
    case Verb::kThank:
      reply_.say(phrasing_.reply("welcome"));
      break;
    case Verb::kLeave:
      reply_.say(phrasing_.reply("farewell"));
      break;
    case Verb::kTalk:
      decline(Abstention::kOffTopic, "off_topic");
      break;
    case Verb::kPass:
      decline(Abstention::kNotSure, "not_sure");
      break;
  }
}

void Execution::decline(Abstention why, std::string_view key, const Slots& slots) {
  reply_.decline(why, phrasing_.reply(key, slots));
}

void Execution::decline(const Miss& miss) {
  if (miss.kind == Miss::kUnclear) {
    decline(Abstention::kNotSure, "not_sure");
    return;
  }
  // The model cannot know whether a table or a page has a thing.
  if (quote_answer(question_.last().text, pages_.about(miss.words))) return;
  if (!is_capitalized(miss.words) && quote_answer(question_.last().text, pages_.general())) return;
  const bool is_thing = miss.kind == Miss::kNoSuchThing;
  decline(is_thing ? Abstention::kNoSuchThing : Abstention::kNoSuchColumn,
          is_thing ? "no_thing" : (miss.words == kUnnamedColumn ? "off_topic" : "no_column"),
          {{"words", miss.words}});
}

std::optional<Subject> Execution::select(const Clauses& clauses, const Clauses& asked, bool wants_one) {
  auto found = selector_.select(clauses, asked, wants_one);
  if (auto* subject = std::get_if<Subject>(&found)) {
    for (const Filter& filter : subject->filters) {
      if (filter.route.column->has_odd_cells) left_out_.push_back(filter.route.column);
    }
    return std::move(*subject);
  }
  decline(std::get<Miss>(found));
  return std::nullopt;
}

std::vector<int32_t> Execution::rows_to_tell(const Subject& subject) {
  std::vector<int32_t> rows = first_rows(subject.rows, kMostRowsTold + 1);
  if (rows.empty()) decline(Abstention::kNoSuchThing, "none", {{"rows", phrasing_.scope(subject, true)}});
  if (rows.size() <= (subject.name() != nullptr ? 1 : kMostRowsTold)) return rows;
  if (subject.filters.empty() && quote_answer(question_.last().text, pages_.general())) return {};
  std::vector<Wording> names;
  names.reserve(rows.size());
  for (const int32_t row : rows) names.push_back(phrasing_.distinct_name(*subject.collection, row, rows));
  if (names.size() > kMostRowsTold) names.back() = phrasing_.reply("another");
  decline(Abstention::kAmbiguous, "which", {{"names", phrasing_.list(names, "or")}});
  return {};
}

void Execution::show(const Step& step, const Clauses& clauses) {
  if (step.verb == Verb::kAbout && clauses.size() == 1) {
    // A maker's page says more of it than a list of its products.
    const auto found = selector_.select(clauses, {}, /*wants_one=*/true);
    const auto* subject = std::get_if<Subject>(&found);
    const std::vector<int32_t> page = pages_.titled(clauses[0].value);
    if (!page.empty() && (subject == nullptr || subject->name() == nullptr)) {
      quote(std::span(page).first(std::min(page.size(), kSentencesAbout)));
      return;
    }
    if (subject != nullptr && subject->name() == nullptr && subject->rows.count() > 1) {
      list({Verb::kList, {}, {clauses}});
      return;
    }
  }
  if (step.verb == Verb::kShow && read_page(step, clauses)) return;
  const std::optional<Subject> subject = select(clauses, step.asked, /*wants_one=*/true);
  if (!subject) return;
  const Collection& collection = *subject->collection;
  const auto is_lacking = [&](const Clause& clause) {
    return catalogue_.routes(collection, clause.column, clause.link).empty();
  };
  if (step.verb == Verb::kShow && subject->rows.count() > 1 && std::ranges::all_of(step.asked, is_lacking)) {
    if (!quote_answer(question_.last().text, pages_.about(clauses[0].value)))
      decline({Miss::kNoSuchColumn, step.asked[0].column});
    return;
  }
  const std::vector<Route> routes =
      step.verb == Verb::kShow && step.asked.size() == 1
          ? catalogue_.routes(collection, step.asked[0].column, step.asked[0].link)
          : std::vector<Route>();
  const bool misses = routes.size() == 1 && routes[0].link == nullptr &&
                      misses_column(*routes[0].column, clauses[0].value, question_, catalogue_);
  for (const int32_t row : rows_to_tell(*subject)) {
    if (step.verb == Verb::kShow)
      tell(collection, row, misses ? Clauses{{std::string(kUnnamedColumn)}} : step.asked);
    if (step.verb == Verb::kAbout) describe(collection, row);
    if (step.verb == Verb::kCheck) check(collection, row, step.asked);
  }
}

void Execution::tell(const Collection& collection, int32_t row, std::span<const Clause> asked) {
  std::vector<Route> routes;
  Clauses lacking;
  for (const Clause& clause : asked) {
    const std::vector<Route> own = catalogue_.routes(collection, clause.column, clause.link);
    if (own.empty()) lacking.push_back(clause);
    std::ranges::copy_if(own, std::back_inserter(routes),
                         [&](const Route& route) { return std::ranges::count(routes, route) == 0; });
  }
  tell(collection, row, routes);
  const std::string name = phrasing_.name(collection, row).text();
  std::erase_if(lacking, [&](const Clause& clause) { return read_cell(collection, row, clause); });
  if (lacking.empty() || quote_answer(question_.last().text, pages_.about(name)) ||
      quote_answer(question_.last().text, pages_.general()))
    return;
  for (const Clause& clause : lacking) {
    decline(Abstention::kNoSuchColumn, clause.column == kUnnamedColumn ? "not_written" : "no_column_of",
            {{"column", clause.column}, {"name", name}});
  }
  // The column may be there after all, under a heading that the language does not know.
  std::vector<Wording> others;
  const auto offer = [&](const Collection& own) {
    for (const Column& column : own.columns) {
      if (!column.is_plain && &column != &own.names() && !column.entries.empty() &&
          others.size() < kMostOffered && !is_label(column, catalogue_.language()))
        others.emplace_back('"' + column.name + '"');
    }
  };
  offer(collection);
  for (const Column& column : collection.columns) {
    if (column.target != nullptr && collection.is_table()) offer(*column.target);
  }
  if (!others.empty() && !reply_.has_fact)
    reply_.add(phrasing_.reply("offer", {{"columns", phrasing_.list(others, "or")}}));
}

void Execution::tell(const Collection& collection, int32_t row, const std::vector<Route>& routes) {
  // A linked row's fact makes sense only after the link.
  std::vector<const Column*> columns;
  for (const auto& [column, link] : routes) {
    const Column* own = link != nullptr ? link : column;
    if (std::ranges::count(columns, own) == 0 && own != &collection.names()) columns.push_back(own);
  }
  if (columns.empty() && !routes.empty()) {
    describe(collection, row);
    return;
  }
  const auto empty = std::ranges::stable_partition(
      columns, [&](const Column* column) { return !phrasing_.value(collection, *column, row).empty(); });
  for (Wording& sentence : phrasing_.facts(collection, row, {columns.begin(), empty.begin()}))
    std::ranges::all_of(routes, &Route::link) ? reply_.add(std::move(sentence))
                                              : reply_.say(std::move(sentence));
  for (const Column* column : empty) {
    decline(Abstention::kEmptyCell, "empty_cell",
            {{"column", column->name}, {"name", phrasing_.name(collection, row).text()}});
  }
  for (const Column* link : std::ranges::subrange(columns.begin(), empty.begin())) {
    std::vector<Route> beyond;
    for (const Route& route : routes) {
      if (route.link == link) beyond.push_back({route.column});
    }
    for (const Column::Entry& entry : beyond.empty() ? std::span<const Column::Entry>() : link->of(row)) {
      if (const int32_t target = link->targets[link->place_of(entry)]; target >= 0) {
        tell(*link->target, target, beyond);
      } else {
        decline(Abstention::kEmptyCell, "empty_cell",
                {{"column", beyond[0].column->name}, {"name", std::string(catalogue_.text_of(entry))}});
      }
    }
  }
}

void Execution::describe(const Collection& collection, int32_t row) {
  std::vector<const Column*> columns;
  for (const Column& column : collection.columns) {
    if (&column != &collection.names() && !is_label(column, catalogue_.language()) &&
        !phrasing_.value(collection, column, row).empty() && columns.size() < kFactsAbout)
      columns.push_back(&column);
  }
  if (columns.empty()) reply_.say(phrasing_.reply("found", {{"name", phrasing_.name(collection, row)}}));
  for (Wording& sentence : phrasing_.facts(collection, row, columns)) reply_.say(std::move(sentence));
}

void Execution::check(const Collection& collection, int32_t row, const Clauses& asked) {
  std::vector<Route> routes;
  bool holds = true;
  for (const Clause& clause : asked) {
    const auto found = selector_.compare(collection, clause);
    const auto* filter = std::get_if<Filter>(&found);
    // An unknown value may be another word for the cell's, so the cell is given without a yes or no.
    if (filter == nullptr) {
      tell(collection, row, asked);
      return;
    }
    routes.push_back(filter->route);
    const std::optional<bool> passes = filter->passes(row);
    if (!passes) {
      tell(collection, row, routes);
      return;
    }
    holds = holds && *passes;
  }
  const Wording before = std::exchange(reply_.wording, {});
  tell(collection, row, routes);
  const Wording facts = std::exchange(reply_.wording, before);
  reply_.verdicts.push_back(holds);
  reply_.say(phrasing_.reply(holds ? "yes" : "no", {{"facts", facts}}));
}

}  // namespace polymath::lookup
