#include "lookup/phrasing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "text/amounts.hpp"

namespace polymath::lookup {
namespace {

bool is_bare_number(std::string_view cell) {
  const std::optional<Amount> amount = parse_amount(cell);
  return amount && amount->number.size() == cell.size();
}

/// With the unit of its heading, unless the cell has its own.
Wording with_unit(Wording amount, const Column& column) {
  if (column.heading_unit.empty() || !is_bare_number(amount.text())) return amount;
  std::string unit = column.heading_unit;
  if (u_charType(character_at(unit, 0)) == U_CURRENCY_SYMBOL && !amount.text().starts_with('-'))
    return Wording(unit) += amount;
  if (is_currency(unit) && unit.size() == 3)
    std::ranges::transform(unit, unit.begin(),
                           [](char byte) { return byte >= 'a' ? byte - ('a' - 'A') : byte; });
  return amount += (unit == "%" ? "" : " ") + unit;
}

}  // namespace

std::string voice_key(const Collection& collection, const Column& column, std::string_view cell) {
  // "costs {value} euros" does not suit a cell that has since gained its own currency.
  return fmt::format("{}.{}{}", collection.noun, column.heading, is_bare_number(cell) ? " #" : "");
}

Wording Phrasing::reply(std::string_view key, const Slots& slots) const {
  return fill(catalogue_.language().line(fmt::format("replies.{}", key)), slots);
}

Wording Phrasing::list(const std::vector<Wording>& items, std::string_view last) const {
  if (items.size() < 2) return items.empty() ? Wording() : items[0];
  Wording most = items[0];
  for (size_t index = 1; index + 1 < items.size(); ++index)
    most = reply("comma", {{"a", most}, {"b", items[index]}});
  return reply(last, {{"a", most}, {"b", items.back()}});
}

Wording Phrasing::name(const Collection& collection, int32_t row) const {
  const auto names = collection.names().of(row);
  if (names.empty()) return reply("unnamed", {{"row", collection.noun}});
  return {catalogue_.text_of(names[0]), {collection.kind, names[0].item}};
}

Wording Phrasing::full_name(const Collection& collection, int32_t row) const {
  Wording own = name(collection, row);
  const auto maker = std::ranges::find(collection.columns, "maker", &Column::meaning);
  if (!is_digit(character_at(own.text(), 0)) || maker == collection.columns.end() || !maker->is_plain ||
      &*maker == &collection.names() || value(collection, *maker, row).empty())
    return own;
  return (value(collection, *maker, row) += std::string(" ")) += own;
}

Wording Phrasing::distinct_name(const Collection& collection, int32_t row,
                                std::span<const int32_t> others) const {
  const auto differs_in = [&](const Column& column, int32_t other) {
    return other == row || value(collection, column, other).text() != value(collection, column, row).text();
  };
  std::vector<int32_t> namesakes(others.begin(), others.end());
  std::erase_if(namesakes, [&](int32_t other) { return differs_in(collection.names(), other); });
  const Column* best = nullptr;
  const auto merit = [&](const Column& column) {
    return std::pair(
        std::ranges::count_if(namesakes, [&](int32_t other) { return differs_in(column, other); }),
        !has_digit(value(collection, column, row).text()));
  };
  for (const Column& column : collection.columns) {
    if (!column.of(row).empty() && (best == nullptr || merit(column) > merit(*best))) best = &column;
  }
  if (namesakes.empty() || best == nullptr) return name(collection, row);
  return reply("namesake", {{"name", name(collection, row)}, {"value", value(collection, *best, row)}});
}

Wording Phrasing::value(const Collection& collection, const Column& column, int32_t row) const {
  constexpr size_t kMostValues = 20;
  std::vector<Wording> values;
  int32_t last = -1;
  for (const Column::Entry& entry : column.of(row)) {
    const std::string_view text = catalogue_.text_of(entry);
    if (std::exchange(last, entry.item) == entry.item || is_unknown(text, catalogue_.language()) ||
        (column.type == Type::kFlag && std::isnan(column.amounts[column.place_of(entry)])))
      continue;
    if (values.size() == kMostValues) {
      values.push_back(reply("others"));
      break;
    }
    const int32_t target = column.target != nullptr ? column.targets[column.place_of(entry)] : -1;
    const bool is_id = target >= 0 && key_of(name(*column.target, target).text()) != key_of(text);
    values.push_back(is_id ? name(*column.target, target)
                           : with_unit(Wording(text, {collection.kind, entry.item}), column));
  }
  return list(values);
}

std::optional<std::string_view> Phrasing::pattern(const Column& column, std::string_view key) const {
  const Language& language = catalogue_.language();
  const auto lines = language.of_meaning(column.meaning, key);
  // "Has pets" is not "allows pets", and "hours" of "9-5" are not how long it lasts.
  if (!column.is_plain || lines.empty() || !column.opening.empty() ||
      language.is_in("vague_headings", column.name) ||
      (!is_usual(column.type, column.meaning, language) && column.name != language.name_of(column.meaning)))
    return std::nullopt;
  return lines.back();
}

std::optional<Wording> Phrasing::predicate(const Collection& collection, const Column& column,
                                           int32_t row) const {
  const Language& language = catalogue_.language();
  const Wording cell = value(collection, column, row);
  const std::vector<std::string_view> words = split_on_blanks(column.name);
  const auto is_adjective = [&](std::string_view word) {
    return language.is_in("states", word) ||
           std::ranges::any_of(language.items("words.adjectives"),
                               [&](std::string_view ending) { return word.ends_with(ending); });
  };
  const auto article = [&](std::string_view text) {
    return language.line(language.is_in("vowels", key_of(text).substr(0, 1)) ? "replies.an" : "replies.a");
  };
  if (column.type != Type::kFlag) {
    const Slots slots = {{"value", cell}, {"a", article(cell.text())}, {"column", column.name}};
    if (const auto says = pattern(column, "says")) return fill(*says, slots);
    if (column.name == column.heading_unit && column.type == Type::kAmount) return reply("has_amount", slots);
    // "Goes with" and "served with" are no nouns.
    if (words.size() < 2 || !language.is_in("small", words.back())) return std::nullopt;
    return reply(language.singular(words[0]) != words[0] ? "verb" : "participle", slots);
  }
  const Column::Entry& entry = column.of(row).front();
  const bool is_yes = column.amounts[column.place_of(entry)] > 0;
  const auto says = pattern(column, is_yes ? "says_yes" : "says_no");
  // "On sale" and "open to visitors" are states, and "on ride photo" is a thing.
  const bool leads_state = language.is_in("small", words[0]) ? words.size() == 2
                                                             : is_adjective(words[0]) && words.size() > 1 &&
                                                                   language.is_in("small", words[1]);
  const bool is_state = !column.opening.empty() ? language.is_in("states", column.opening)
                                                : leads_state || is_adjective(words.back());
  const bool is_verb = column.opening.empty() && words.size() > 2 &&
                       language.singular(words[0]) != words[0] && language.is_in("small", words[1]);
  const bool is_counted = !is_state && language.is_in("counted", words.back());
  const Wording claim =
      says ? Wording(std::string(*says))
           : reply(fmt::format("{}{}", is_state ? "is" : (is_verb ? "does" : "has"), is_yes ? "" : "_not"),
                   {{"column", is_counted ? article(column.name) + " " + column.name : column.name}});
  return Wording(claim.text(), {collection.kind, entry.item});
}

std::vector<Wording> Phrasing::facts(const Collection& collection, int32_t row,
                                     std::span<const Column* const> columns) const {
  // A head or a title stands in the fact's own evidence.
  const Wording subject =
      collection.is_table() ? full_name(collection, row) : Wording(name(collection, row).text());
  std::vector<Wording> sentences, predicates;
  for (const Column* column : columns) {
    const Wording cell = value(collection, *column, row);
    const std::string one = catalogue_.language().singular(column->name);
    const Slots slots = {
        {"name", subject}, {"column", cell.text() == "1" ? one : column->name}, {"value", cell}};
    const auto voiced = voice_.find(voice_key(collection, *column, cell.text()));
    if (voiced != voice_.end() && cell.pieces.size() == 1) {
      sentences.push_back(fill(voiced->second, slots));
    } else if (auto words = predicate(collection, *column, row)) {
      predicates.push_back(std::move(*words));
    } else {
      const bool is_plural = one != column->name;
      const bool is_count = is_plural && is_bare_number(cell.text());
      sentences.push_back(reply(is_count ? "fact_count" : (is_plural ? "facts" : "fact"), slots));
    }
  }
  if (!predicates.empty())
    sentences.insert(sentences.begin(), reply("sentence", {{"name", subject}, {"says", list(predicates)}}));
  return sentences;
}

// As the catalogue has it, where the words mean one value.
std::string Phrasing::spelling(const Filter& filter) const {
  if (filter.match.values.size() != 1) return filter.said;
  const auto entry =
      std::ranges::find(filter.route.column->entries, filter.match.values[0], &Column::Entry::value);
  const std::string_view cell = catalogue_.text_of(*entry);
  return std::string(
      key_of(cell) == catalogue_.values().key(entry->value) ? cell : catalogue_.values().key(entry->value));
}

Wording Phrasing::condition(const Collection& collection, const Filter& filter) const {
  const Column& column = *filter.route.column;
  const bool is_linked_name = filter.route.link != nullptr && &column == &filter.route.link->target->names();
  const Column& named = is_linked_name ? *filter.route.link : column;
  Slots slots = {
      {"column", filter.is_name_of(collection) ? reply("name") : named.name},
      {"value", filter.is_name_of(collection) && filter.match.is_partial ? filter.said : spelling(filter)}};
  if (column.type == Type::kFlag) return reply(filter.amount > 0 ? "with_yes" : "with_no", slots);
  if ((filter.match.values.size() > 1 || (filter.match.is_partial && filter.is_name_of(collection))) &&
      filter.sign == Sign::kEqual)
    return reply("with_part", slots);
  if (const auto own = pattern(named, "scope"); own && filter.sign == Sign::kEqual) return fill(*own, slots);
  if (column.type == Type::kAmount) {
    const auto known = std::ranges::find_if(column.amounts, [](double each) { return !std::isnan(each); });
    const std::string_view example = catalogue_.text_of(column.entries[known - column.amounts.begin()]);
    slots["value"] = amount(column, filter.amount, example).text();
  }
  if (column.type > Type::kAmount && (filter.sign == Sign::kLess || filter.sign == Sign::kMore))
    return reply(filter.sign == Sign::kLess ? "with_before" : "with_after", slots);
  constexpr std::array kKeys = {"",          "with",         "with_other", "with_less", "with_at_most",
                                "with_more", "with_at_least"};
  return reply(kKeys.at(static_cast<size_t>(filter.sign)), slots);
}

Wording Phrasing::scope(const Subject& subject, bool is_plural) const {
  const Language& language = catalogue_.language();
  std::string noun = subject.collection->noun;
  Wording conditions;
  for (const Filter& filter : subject.filters) {
    const bool is_noun = filter.sign == Sign::kEqual && filter.match.values.size() == 1 &&
                         filter.route.link == nullptr && pattern(*filter.route.column, "is_noun");
    // A kind such as "Small" may be an adjective, unless it was said in the plural.
    if (is_noun && noun == subject.collection->noun &&
        (!is_capitalized(spelling(filter)) || language.singular(filter.said) != filter.said)) {
      noun = spelling(filter);
    } else {
      (conditions += std::string(" ")) += condition(*subject.collection, filter);
    }
  }
  return Wording(is_plural ? language.plural(noun) : language.singular(noun)) += conditions;
}

std::string Phrasing::degree(const Column& column, std::string_view key) const {
  const std::string_view noun = split_on_blanks(column.name).front();
  const bool is_count = column.type == Type::kAmount && catalogue_.language().singular(noun) != noun;
  const std::string_view kind = is_count ? "count" : (column.type == Type::kAmount ? "amount" : "time");
  return reply(fmt::format("{}_{}", key, kind), {{"column", column.name}}).text();
}

Wording Phrasing::amount(const Column& column, double amount, std::string_view example, int more_decimals) {
  const std::optional<Amount> written = parse_amount(example);
  const std::string_view digits = written ? slice(example, written->number) : "";
  const char mark = written && written->decimal_mark == ',' ? ',' : '.';
  const size_t point = written && written->decimal_mark != 0 ? digits.rfind(mark) : std::string_view::npos;
  int decimals = point != std::string_view::npos ? static_cast<int>(digits.size() - point - 1) : 0;
  // No digit of a sum is lost to an example that has fewer.
  const int most = more_decimals > 0 ? std::max(decimals, more_decimals) : 6;
  const auto is_exact = [&] { return std::abs(std::remainder(amount * std::pow(10, decimals), 1)) < 1e-4; };
  while (decimals < most && !is_exact()) ++decimals;
  std::string text = fmt::format("{:.{}f}", amount, decimals);
  std::ranges::replace(text, '.', mark);
  if (written && written->has_currency()) {
    const size_t first = example.find_first_of("0123456789");
    std::string currency(example.substr(0, std::min(first, written->number.end)));
    std::erase(currency, '-');
    text = text.insert(amount < 0 ? 1 : 0, currency).append(example.substr(written->number.end));
  } else if (column.heading_unit.empty() && !column.unit.empty()) {
    text += " " + column.unit;
  }
  return Wording::computed(with_unit(text, column).text());
}

}  // namespace polymath::lookup
