#include "lookup/selection.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "common/text.hpp"
#include "text/amounts.hpp"

namespace polymath::lookup {
namespace {

// What counts against a collection, beside the costs of its matches.
constexpr int32_t kOtherRole = 2, kThroughLink = 2, kNoColumn = 20, kNoRows = 100, kUnresolved = 1000;

/// "After 6" means whichever half of the day is nearer to the column's times.
std::optional<double> time_of(const Quantity& said, const Column& column, const Language& language) {
  constexpr double kHalfADay = 12 * 60;
  // "3:45" may be the length of a song.
  const bool is_time_of_day = language.items_of(column.meaning, "measures").empty();
  const bool is_hour = said.type == Type::kAmount && said.unit.empty() &&
                       said.value == std::floor(said.value) && said.value <= 24;
  if (said.type != Type::kTime && !(is_hour && is_time_of_day)) return std::nullopt;
  const double minutes = is_hour ? 60 * said.value : said.value;
  if (!is_time_of_day || !said.unit.empty() || minutes >= kHalfADay) return minutes;
  const auto distance = [&](double time) {
    double least = 2 * kHalfADay;
    for (const double cell : column.amounts) least = std::fmin(least, std::abs(cell - time));
    return least;
  };
  const double early = distance(minutes), late = distance(minutes + kHalfADay);
  return early == late ? std::nullopt : std::optional(early < late ? minutes : minutes + kHalfADay);
}

}  // namespace

const Filter* Subject::name() const {
  const auto found = std::ranges::find_if(filters, [&](const Filter& filter) {
    return filter.is_name_of(*collection) && filter.route.link == nullptr && filter.sign == Sign::kEqual;
  });
  return found != filters.end() ? &*found : nullptr;
}

/// How some clauses suit one collection.
struct Selector::Fit {
  void fail(Miss why) {
    cost += kUnresolved;
    if (!miss) miss = std::move(why);
  }

  Subject subject;
  int32_t cost = 0;
  std::optional<Miss> miss;
};

Match Selector::match(std::string_view said, const auto& by) const {
  const auto is_wanted = [&](int32_t value) { return catalogue_.is_held(value, by); };
  const Language& language = catalogue_.language();
  Match found = catalogue_.values().match(words_in(said), is_wanted);
  if (!found.values.empty()) return found;
  for (const std::string& synonym : language.synonyms_of(language.singular(key_of(said)))) {
    found = catalogue_.values().match(words_in(synonym), is_wanted);
    if (!found.values.empty() && !found.is_partial) return found;
  }
  return {};
}

std::optional<Filter> Selector::filter_for(const Collection& collection, std::string_view said,
                                           bool wants_one, bool& is_unclear) const {
  const auto link_to = [&](const Collection* target) -> const Column* {
    const auto link = std::ranges::find(collection.columns, target, &Column::target);
    return collection.is_table() && link != collection.columns.end() ? &*link : nullptr;
  };
  const auto is_reached = [&](const Catalogue::Holder& holder) {
    return holder.collection == &collection || link_to(holder.collection) != nullptr;
  };
  Match found = match(said, is_reached);
  const auto rank_of = [&](const Catalogue::Holder& holder) {
    if (holder.collection != &collection) return holder.is_name() ? 2 : 3;
    return holder.is_name() == wants_one ? 0 : 1;
  };
  // A part of thousands of values is a part of names.
  constexpr size_t kMostValues = 1000;
  std::optional<Catalogue::Holder> best;
  for (const int32_t value : found.values | std::views::take(kMostValues)) {
    for (const Catalogue::Holder& holder : catalogue_.holders_of(value)) {
      if (!is_reached(holder) ||
          (best && (holder.column == best->column || rank_of(holder) > rank_of(*best))))
        continue;
      is_unclear = best && rank_of(holder) == rank_of(*best);
      best = holder;
    }
  }
  if (!best) return std::nullopt;
  if (found.values.size() <= kMostValues) {
    std::erase_if(found.values, [&](int32_t value) {
      return !catalogue_.is_held(value,
                                 [&](const Catalogue::Holder& each) { return each.column == best->column; });
    });
  }
  const Column* link = best->collection != &collection ? link_to(best->collection) : nullptr;
  // Either link may be meant, as where a flight goes from and to.
  if (link != nullptr && std::ranges::count(collection.columns, link->target, &Column::target) > 1)
    is_unclear = true;
  if (!best->is_name()) widen(found, *best->column);
  return Filter{{best->column, link}, Sign::kEqual, std::string(said), std::move(found)};
}

void Selector::widen(Match& match, const Column& column) const {
  if (match.values.size() != 1 || match.is_partial) return;
  const bool has_shades =
      column.is_plain && !catalogue_.language().of_meaning(column.meaning, "has_shades").empty();
  for (const int32_t value : catalogue_.values().variants_of(match.values[0], has_shades)) {
    if (catalogue_.is_held(value, [&](const Catalogue::Holder& each) { return each.column == &column; }))
      match.values.push_back(value);
  }
  sort_distinct(match.values);
}

// Among the rows that the last answer named or, if that is one, those of all earlier turns.
std::optional<std::string> Selector::name_by_order(std::string_view ordinal) const {
  const auto* place = std::ranges::find(kOrdinals, ordinal);
  const auto is_value = [&](const SaidName& name) { return catalogue_.values().key(name.value) == ordinal; };
  if (place == kOrdinals.end() || std::ranges::any_of(question_.last().names, is_value)) return std::nullopt;
  const auto earlier = std::span(question_.lines()).first(question_.lines().size() - 1);
  std::vector<int32_t> names;
  for (const auto lines : {earlier.last(std::min<size_t>(1, earlier.size())), earlier}) {
    if (names.size() > 1) break;
    names.clear();
    for (const Question::Line& line : lines) {
      for (const SaidName& name : line.names) {
        const Catalogue::Holder holder = catalogue_.holders_of(name.value).front();
        const auto is_name = [&](const Catalogue::Holder& each) {
          return each.is_name() && each.collection == holder.collection;
        };
        if (catalogue_.is_held(name.value, is_name) && std::ranges::count(names, name.value) == 0)
          names.push_back(name.value);
      }
    }
  }
  const size_t index = *place == kOrdinals.back() ? names.size() - 1 : place - kOrdinals.begin();
  return std::string(names.size() > 1 && index < names.size() ? catalogue_.values().key(names[index]) : "");
}

bool Selector::add_value(Fit& fit, std::string_view said, bool wants_one) const {
  const Collection& collection = *fit.subject.collection;
  const Language& language = catalogue_.language();
  // A value that is also the word for every row, as "cottage" may be, is taken for that word.
  if (language.singular(key_of(said)) == collection.noun) return true;
  bool is_unclear = false;
  std::optional<Filter> filter = filter_for(collection, said, wants_one, is_unclear);
  // "Properties" are all the rows, even if some are of a kind that is its synonym.
  const auto is_found = [&](int32_t value) {
    return filter && std::ranges::binary_search(filter->match.values, value);
  };
  if (catalogue_.is_noun_for(collection, said) &&
      catalogue_.values().match(words_in(said), is_found).values.empty())
    return true;
  if (!filter || filter->match.is_partial) {
    if (catalogue_.is_noun_for(collection, said) || language.is_in("rows", language.singular(key_of(said))))
      return true;
    const std::vector<Route> routes = catalogue_.routes(collection, said);
    if (routes.size() == 1 && routes[0].column->type == Type::kFlag)
      filter = {routes[0], Sign::kEqual, "", {}, 1};
  }
  if (!filter) return false;
  if (is_unclear) fit.fail({Miss::kUnclear});
  fit.cost += filter->match.cost + (filter->route.link != nullptr ? kThroughLink : 0) +
              (filter->is_name_of(collection) != wants_one ? kOtherRole : 0);
  fit.subject.filters.push_back(std::move(*filter));
  return true;
}

void Selector::add(Fit& fit, const Clause& clause, bool wants_one) const {
  const Collection& collection = *fit.subject.collection;
  if (clause.sign != Sign::kNone) {
    auto filter = compare(collection, clause);
    if (auto* miss = std::get_if<Miss>(&filter)) {
      fit.fail(std::move(*miss));
      return;
    }
    fit.subject.filters.push_back(std::get<Filter>(std::move(filter)));
    fit.cost += fit.subject.filters.back().route.link != nullptr ? kThroughLink : 0;
    return;
  }
  if (const auto name = name_by_order(clause.value)) {
    if (name->empty() || !add_value(fit, *name, /*wants_one=*/true)) fit.fail({Miss::kUnclear});
    return;
  }
  if (add_value(fit, clause.value, wants_one)) return;
  // The words may be two values, as "blue vase" is, or a value and its column.
  const std::vector<TextWord> all = words_in(clause.value);
  for (size_t cut = all.size(); cut-- > 1;) {
    const std::string_view head = slice(clause.value, bytes_of(std::span(all).first(cut)));
    const std::string_view tail = slice(clause.value, bytes_of(std::span(all).subspan(cut)));
    Fit trial = fit;
    if (!add_value(trial, head, wants_one)) continue;
    const auto is_its_column = [&](const Route& route) {
      return !trial.subject.filters.empty() && route == trial.subject.filters.back().route;
    };
    if (!std::ranges::any_of(catalogue_.routes(collection, tail), is_its_column) &&
        !add_value(trial, tail, wants_one))
      continue;
    fit = std::move(trial);
    fit.cost += kOtherRole;
    return;
  }
  fit.fail({Miss::kNoSuchThing, clause.value});
}

// With the unit that follows it in the question, or follows the other end of its range.
std::optional<Quantity> Selector::quantity_of(std::string_view said) const {
  const Language& language = catalogue_.language();
  std::optional<Quantity> quantity = parse_quantity(said, language);
  const auto place = question_.find(said);
  if (!place || !quantity) return quantity;
  std::vector<TextWord> after = words_in(std::string_view(place->line->text).substr(place->bytes.end));
  if (after.empty() || after[0].bytes.begin > 1) return quantity;
  if (after.size() > 2 && language.is_in("small", after[0].key) && has_digit(after[1].key))
    after.erase(after.begin(), after.begin() + 2);
  for (const std::string& unit : {after[0].key, language.plural(after[0].key)}) {
    if (language.unit(unit) != nullptr) quantity->unit = unit;
  }
  const auto longer = parse_quantity(std::string(said) + " " + after[0].key, language);
  return longer && (longer->type == Type::kTime || longer->value != quantity->value) ? longer : quantity;
}

std::optional<double> Selector::amount_of(std::string_view said, const Column& column) const {
  const Language& language = catalogue_.language();
  std::optional<Quantity> quantity = quantity_of(said);
  if (!quantity) return std::nullopt;
  if (column.type == Type::kTime) return time_of(*quantity, column, language);
  if (quantity->type != column.type) return std::nullopt;
  if (is_currency(quantity->unit) && language.unit(column.unit) == nullptr) quantity->unit.clear();
  return in_unit(*quantity, column.unit, language);
}

std::variant<Filter, Miss> Selector::compare(const Collection& collection, const Clause& clause) const {
  const bool is_flag = clause.value == "yes" || clause.value == "no";
  // "Full" points to the places left, but some of those are no yes to it.
  const std::vector<Route> routes =
      catalogue_.routes(collection, clause.column, clause.link, /*by_cues=*/!is_flag);
  const bool is_yes = (clause.value == "yes") != (clause.sign == Sign::kUnequal);
  if (routes.empty() && is_flag) {
    // "hot tub = yes" may be about an item of a list.
    bool is_unclear = false;
    std::optional<Filter> filter = filter_for(collection, clause.column, false, is_unclear);
    if (filter && !is_unclear && !filter->match.is_partial && !filter->is_name_of(collection)) {
      filter->sign = is_yes ? Sign::kEqual : Sign::kUnequal;
      return *filter;
    }
  }
  if (routes.empty()) return Miss{Miss::kNoSuchColumn, clause.column};
  if (routes.size() > 1) return Miss{Miss::kUnclear};
  Filter filter{routes[0], clause.sign, clause.value};
  const Column& column = *filter.route.column;
  if (is_flag && column.type == Type::kFlag)
    return Filter{routes[0], Sign::kEqual, "", {}, is_yes ? 1.0 : 0.0};
  if (is_flag && column.type == Type::kAmount)
    return Filter{routes[0], is_yes ? Sign::kMore : Sign::kEqual, "0"};
  if (column.is_ordered()) {
    const std::optional<double> amount = amount_of(clause.value, column);
    filter.amount = amount.value_or(0);
    return amount ? std::variant<Filter, Miss>(filter) : Miss{Miss::kUnclear};
  }
  if (clause.sign > Sign::kUnequal || column.type == Type::kFlag) return Miss{Miss::kUnclear};
  filter.match =
      match(clause.value, [&](const Catalogue::Holder& holder) { return holder.column == &column; });
  if (&column != &collection.names()) widen(filter.match, column);
  if (filter.match.values.empty() && column.target != nullptr && filter.route.link == nullptr) {
    filter.route = {&column.target->names(), &column};
    filter.match = match(clause.value,
                         [&](const Catalogue::Holder& each) { return each.column == filter.route.column; });
  }
  if (filter.match.values.empty())
    return is_flag ? Miss{Miss::kUnclear} : Miss{Miss::kNoSuchThing, clause.value};
  return filter;
}

// "Jazz Saxophone" is not "Jazz Piano", nor "Fenwick Pro" the "Fenwick", even if the model took only one
// word.
std::optional<std::string> Selector::longer_name(const Filter& filter) const {
  const auto place = filter.match.values.empty() ? std::nullopt : question_.find(filter.said);
  if (!place || !place->line->is_users) return std::nullopt;
  const Question::Line& line = *place->line;
  for (const TextWord& word : line.words) {
    const bool follows = word.bytes.begin == place->bytes.end + 1 && line.text[place->bytes.end] == ' ';
    const auto covers = [&](const SaidName& name) { return overlap(name.bytes, word.bytes); };
    if (!follows || !is_capitalized(slice(line.text, word.bytes)) || std::ranges::any_of(line.names, covers))
      continue;
    const auto is_described = [&](const Collection& collection) {
      return catalogue_.is_noun_for(collection, word.key) || !catalogue_.routes(collection, word.key).empty();
    };
    const ByteRange both{place->bytes.begin, word.bytes.end};
    if (!catalogue_.language().is_in("common", word.key) &&
        std::ranges::none_of(catalogue_.collections(), is_described) &&
        match(slice(line.text, both), [](const auto&) { return true; }).values.empty())
      return std::string(slice(line.text, both));
  }
  return std::nullopt;
}

// After "Dressmaking Basics", "the advanced one" is "Advanced Dressmaking".
void Selector::narrow_by_history(Subject& subject) const {
  constexpr size_t kMostRows = 200;
  if (subject.filters.size() != 1 || subject.rows.count() < 2 || subject.rows.count() > kMostRows) return;
  const std::string said = key_of(subject.filters[0].said);
  const Column& names = subject.collection->names();
  std::vector<std::string_view> earlier;
  for (const Question::Line& line : question_.lines() | std::views::take(question_.lines().size() - 1)) {
    for (const SaidName& name : line.names) {
      if (catalogue_.is_held(name.value,
                             [&](const Catalogue::Holder& each) { return each.column == &names; }))
        std::ranges::copy(split_on_blanks(catalogue_.values().key(name.value)), std::back_inserter(earlier));
    }
  }
  RowBits related(subject.rows.size());
  for (const int32_t row : first_rows(subject.rows, kMostRows)) {
    const std::string name = names.of(row).empty() ? "" : key_of(catalogue_.text_of(names.of(row).front()));
    const auto was_said = [&](std::string_view word) {
      return said.find(word) == std::string::npos && !catalogue_.language().is_in("small", word) &&
             std::ranges::count(earlier, word) > 0;
    };
    related[row] =
        name.find(said) != std::string::npos && std::ranges::any_of(split_on_blanks(name), was_said);
  }
  if (related.count() == 1) subject.rows = related;
}

std::variant<Subject, Miss> Selector::select(const Clauses& clauses, const Clauses& asked,
                                             bool wants_one) const {
  std::optional<Fit> best;
  for (const Collection& collection : catalogue_.collections()) {
    Fit fit{{&collection}};
    for (const Clause& clause : clauses) add(fit, clause, wants_one);
    for (const Clause& clause : asked) {
      const std::vector<Route> routes = catalogue_.routes(collection, clause.column, clause.link);
      fit.cost += routes.empty() ? kNoColumn : (routes[0].link != nullptr ? 1 : 0);
    }
    if (best && best->cost <= fit.cost) continue;
    fit.subject.rows.resize(collection.rows, !fit.miss);
    for (const Filter& filter : fit.subject.filters) {
      if (!fit.miss) fit.subject.rows &= filter.rows(collection);
    }
    // Another collection may know that name better.
    if (fit.subject.name() != nullptr && fit.subject.rows.none()) fit.cost += kNoRows;
    if (!best || fit.cost < best->cost) best = std::move(fit);
  }
  if (!best) return Miss{Miss::kNoSuchThing, to_text(clauses)};
  if (best->miss) return *best->miss;
  for (const Filter& filter : best->subject.filters) {
    if (const auto name = longer_name(filter)) return Miss{Miss::kNoSuchThing, *name};
  }
  if (wants_one) narrow_by_history(best->subject);
  return std::move(best->subject);
}

}  // namespace polymath::lookup
