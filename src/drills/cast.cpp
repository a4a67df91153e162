#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "drills/scene.hpp"

// The rows, groups and documents that a scene's question is about.
namespace polymath::drills {

using lookup::Column;
using lookup::Type;

Scene::Part Scene::draw_part(std::string_view name) {
  if (name == "x" || name == "y" || name == "z") return draw_thing();
  if (name == "group" || name == "groups")
    return draw_group(name == "groups", chance(0.1) ? 0 : (chance(0.6) ? 1 : (chance(0.85) ? 2 : 3)));
  if (name == "bare") return draw_group(/*is_plural=*/true, chance(0.35) ? 0 : 1);
  if (name == "such") {
    const Condition condition = draw_condition(/*may_lead=*/false);
    return {condition.after, condition.term};
  }
  if (name == "page" || name == "other_page") return draw_page();
  if (name == "word") {
    const std::string_view whole = desk_.catalogue.text_of(pick(topics_.collection.names().entries));
    const std::vector<lookup::TextWord> words = lookup::words_in(whole);
    if (words.size() < 2 || language_.is_in("small", words[0].key)) throw Unfit();
    return {words[0].key, words[0].key};
  }
  if (name == "mentioned") {
    // A name inside a thing's page, such as a town.
    const int32_t sentence = pick(desk_.pages.titled(draw_page().term));
    const std::string_view text = desk_.pages.text_of(sentence);
    std::vector<lookup::TextWord> words = lookup::words_in(text);
    const auto is_name = [&](const lookup::TextWord& word) {
      return lookup::is_capitalized(slice(text, word.bytes));
    };
    const auto first = std::find_if(words.begin() + (words.empty() ? 0 : 1), words.end(), is_name);
    if (first == words.end()) throw Unfit();
    const std::string said = spoken(
        chance(0.3) ? made_up_word()
                    : std::string(slice(
                          text, lookup::bytes_of({first, std::find_if_not(first, words.end(), is_name)}))));
    return {said, said};
  }
  if (name != "heading" && name != "keywords") return recall(name);
  const int32_t sentence = pick(desk_.pages.general());
  if (name == "heading") return {fold_case(desk_.pages.heading_of(sentence))};
  const std::string_view text = desk_.pages.text_of(sentence);
  const std::vector<lookup::TextWord> words = lookup::words_in(text);
  const auto rest = std::span(words).subspan(&pick(words) - words.data());
  return {
      std::string(slice(text, bytes_of(rest.first(std::min<size_t>(rest.size(), 2 + random_.below(5))))))};
}

// As someone would type it: without the marks that a lookup uses, and now and then in lower case or with a
// slip.
std::string Scene::spoken(std::string_view value) {
  const std::vector<lookup::TextWord> words = lookup::words_in(value);
  constexpr size_t kMostWords = 12;
  if (words.empty() || words.size() > kMostWords) throw Unfit();
  std::string text(slice(value, bytes_of(words)));
  if (text.find_first_of("&|;@<>=\n") != std::string::npos || text.find(" + ") != std::string::npos)
    text = key_of(words);
  if (chance(0.25)) text = fold_case(text);
  return chance(0.08) ? with_slip(text, random_) : text;
}

std::string Scene::made_up_word() {
  // The start of one real word and the end of another looks like the catalogue's own names.
  const auto any_word = [&] {
    std::string key =
        pick(lookup::words_in(desk_.catalogue.text_of(pick(topics_.collection.names().entries)))).key;
    return std::ranges::all_of(key, [](char byte) { return byte > 0; }) && chance(0.5)
               ? key
               : lookup::key_of(pick_word("words.odd_topics"));
  };
  const std::string start = any_word(), end = any_word();
  const std::string word = start.substr(0, std::min<size_t>(start.find(' '), 3)) +
                           end.substr(end.size() - std::min<size_t>(end.size(), 4));
  if (find_invalid_utf8(word) != std::string::npos) throw Unfit();
  return lookup::capitalized(word);
}

std::string Scene::unknown_name() {
  const std::string_view real = desk_.catalogue.text_of(pick(topics_.collection.names().entries));
  const std::vector<lookup::TextWord> words = lookup::words_in(real);
  const auto topic = [&] { return lookup::capitalized(pick_word("words.odd_topics")); };
  if (words.size() > 1 && chance(0.45)) {
    const ByteRange bytes = (chance(0.5) ? words.front() : words.back()).bytes;
    return std::string(real).replace(bytes.begin, bytes.size(), topic());
  }
  if (chance(0.12)) return fmt::format("{} {}", real, pick_word("words.odd_endings"));
  if (chance(0.12))
    return fmt::format("{} {}{}", made_up_word(), static_cast<char>('A' + random_.below(26)),
                       random_.below(100));
  if (chance(0.35)) return made_up_word();
  if (chance(0.3)) return pick_word("words.odd_things");
  // A name that opens with some column's value is still one name.
  if (chance(0.25)) {
    Role lead{draw_real(topics_.own, is_category)};
    return value_of(lead).text + " " + topic();
  }
  return chance(0.5) ? topic() : topic() + " " + topic();
}

std::string Scene::draw_name(int32_t row) {
  const std::string_view name = desk_.catalogue.text_of(pick(topics_.collection.names().of(row)));
  const std::vector<lookup::TextWord> words = lookup::words_in(name);
  if (words.size() < 2 || !chance(0.25)) return spoken(name);
  const size_t length = 1 + random_.below(std::ssize(words) - 1);
  const auto part = chance(0.6) ? std::span(words).first(length) : std::span(words).last(length);
  if (language_.is_in("small", part.front().key) || language_.is_in("small", part.back().key))
    return spoken(name);
  return spoken(slice(name, bytes_of(part)));
}

Scene::Part Scene::draw_thing() {
  const lookup::Collection& collection = topics_.collection;
  const int32_t row = pick(collection.names().entries).row;
  const auto is_kind = [](const Topic& topic) { return topic.wordings.contains("is_noun"); };
  const auto kind = std::ranges::find_if(topics_.own, is_kind);
  if (chance(kind != topics_.own.end() ? 0.14 : 0.03)) {
    row_ = row;
    const Part group = draw_group(/*is_plural=*/false, 2);
    row_.reset();
    return {phrase("described", {.words = {{"name", group.text}}}), group.term};
  }
  std::string name = chance(0.11) ? spoken(unknown_name()) : draw_name(row);
  const auto code = std::ranges::find(topics_.own, "code", &Topic::meaning);
  if (code != topics_.own.end() && std::ranges::count(used_, code->name) == 0 && chance(0.05)) {
    name = spoken(desk_.catalogue.text_of(pick(code->route.column->entries)));
    if (chance(0.3) && lookup::has_digit(name.substr(name.size() - 1)))
      name.back() = static_cast<char>('0' + random_.below(10));
    return {phrase("coded", {.words = {{"name", name}}}), name};
  }
  if (const auto maker = std::ranges::find(topics_.own, "maker", &Topic::meaning);
      maker != topics_.own.end() && maker->route.column->target == nullptr &&
      std::ranges::count(used_, maker->name) == 0 && chance(0.08)) {
    const std::string brand = spoken(desk_.catalogue.text_of(pick(maker->route.column->of(row))));
    return {phrase("thing", {.words = {{"name", brand + " " + name}}}), brand + " & " + name};
  }
  if (!chance(0.17)) return {phrase("thing", {.words = {{"name", name}}}), name};
  if (kind == topics_.own.end() || kind->route.column->of(row).empty() || chance(0.2)) {
    const std::string noun = collection.nouns.empty() ? collection.noun : pick(collection.nouns);
    return {phrase("thing_with_noun", {.words = {{"name", name}, {"noun", noun}}}), name};
  }
  std::string noun = spoken(desk_.catalogue.text_of(kind->route.column->of(row)[0]));
  if (chance(0.25)) noun = language_.plural(noun);
  return {phrase("thing", {.words = {{"name", name + " " + noun}}}), name + " & " + noun};
}

Scene::Condition Scene::compare(Role& role) {
  const std::string& column = role.topic.name;
  if (role.topic.wordings.contains("with_some") && chance(0.3)) {
    const bool has_some = chance(0.7);
    return {.after = wording(role, has_some ? "with_some" : "with_none", {}),
            .term = column + (has_some ? " = yes" : " = no")};
  }
  if (role.topic.meaning == "price" && chance(0.1)) {
    Role other{role.topic};
    Part low = number_of(role), high = number_of(other);
    if (std::pair(low.term.size(), low.term) > std::pair(high.term.size(), high.term)) std::swap(low, high);
    return {.after = phrase("between", {.words = {{"low", low.term}, {"high", high.text}}}),
            .term = fmt::format("{0} >= {1} & {0} <= {2}", column, low.term, high.term)};
  }
  for (const auto& [key, sign] : {std::pair("wish_at_most", "<="), {"wish_at_least", ">="}}) {
    if (!role.topic.wordings.contains(key) || !aside_.empty() || !chance(0.2)) continue;
    aside_ = wording(role, key, {});
    return {.term = fmt::format("{} {} {}", column, sign, number_of(role).term)};
  }
  constexpr auto kSigns = std::to_array<std::pair<std::string_view, std::string_view>>({{"under", "<"},
                                                                                        {"under", "<"},
                                                                                        {"over", ">"},
                                                                                        {"over", ">"},
                                                                                        {"at_most", "<="},
                                                                                        {"at_least", ">="},
                                                                                        {"exactly", "="}});
  const auto [key, sign] = pick(kSigns);
  std::string text = wording(role, key, {});
  return {.after = std::move(text), .term = fmt::format("{} {} {}", column, sign, number_of(role).term)};
}

Scene::Condition Scene::draw_condition(bool may_lead) {
  const auto suits = [](const Topic& topic) {
    return topic.link.empty() && (topic.type != Type::kText || is_category(topic));
  };
  const bool wants_value = row_ || chance(0.55);
  const bool is_far = !row_ && !topics_.linked.empty() && chance(0.07);
  const bool wants_kind =
      may_lead && chance(0.5) && std::ranges::any_of(topics_.own, [&](const Topic& topic) {
        return topic.wordings.contains("is_noun") && std::ranges::count(used_, topic.name) == 0;
      });
  Role role{draw_real(is_far && !wants_kind ? topics_.linked : topics_.own, [&](const Topic& topic) {
    return wants_kind ? topic.wordings.contains("is_noun")
                      : suits(topic) && (!wants_value || topic.type == Type::kText);
  })};
  if (!row_ && !wants_kind && chance(0.03)) role = {draw_role("f").topic};
  const Topic& topic = role.topic;
  used_.push_back(topic.name);
  if (topic.type >= Type::kAmount) return compare(role);
  const bool leads = may_lead && chance(topic.wordings.contains("before") ? 0.7 : 0.2);
  const bool is_aside = may_lead && !leads && !row_ && aside_.empty() && chance(0.2);
  if (topic.type == Type::kFlag) {
    if (leads) return {.before = topic.name, .term = topic.name + " = yes"};
    if (is_aside) aside_ = wording(role, "wish", {});
    const bool is_yes = is_aside || chance(0.8);
    return {.after = is_aside ? "" : wording(role, is_yes ? "with" : "without", {}),
            .term = topic.name + (is_yes ? " = yes" : " = no")};
  }
  return equate(role, may_lead, leads, is_aside);
}

Scene::Condition Scene::equate(Role& role, bool may_lead, bool leads, bool is_aside) {
  const Topic& topic = role.topic;
  // A value that two columns have needs its column.
  const std::string value = value_of(role).term;
  const lookup::Match match =
      desk_.catalogue.values().match(lookup::words_in(value), [](int32_t) { return true; });
  const auto is_rival = [&](const lookup::Catalogue::Holder& each) {
    return each.collection == &topics_.collection && !each.is_name() && each.column != topic.route.column;
  };
  if (!match.values.empty() && !match.is_partial && desk_.catalogue.is_held(match.values[0], is_rival))
    return {.after = expand(language_.lines("types.text.with").front(), {.role = &role}),
            .term = topic.name + " = " + value};
  // "Hard cheeses" has its kind before the noun, and "kettles" as the noun.
  const bool is_kind = may_lead && topic.wordings.contains("is_noun");
  if (is_kind && chance(0.75)) return {.noun = value};
  if (leads || is_kind) return {.before = value, .term = value};
  if (is_aside) aside_ = wording(role, "wish", {});
  if (!is_aside && !row_ && chance(0.06))
    return {.after = wording(role, "without", {}), .term = topic.name + " != " + value};
  if (const Column& column = *topic.route.column;
      !is_aside && column.of(pick(column.entries).row).size() > 1 && chance(0.5)) {
    // Two items of a list.
    Role other{topic};
    const std::string both =
        phrase("both_values", {.words = {{"value", value}, {"other", value_of(other).text}}});
    return {.after = wording(role, "with", {.words = {{"value", both}}}),
            .term = value + " & " + value_of(other).term};
  }
  return {.after = is_aside ? "" : wording(role, "with", {}), .term = value};
}

// A word of some names, or of nothing here.
Scene::Condition Scene::draw_loose_word() {
  const std::string word =
      chance(0.45) ? pick(lookup::words_in(draw_name(pick(topics_.collection.names().entries).row))).key
                   : pick_word(chance(0.5) ? "words.odd_topics" : "words.odd_qualities");
  if (language_.is_in("small", word)) throw Unfit();
  return chance(0.35) ? Condition{.noun = pick_word("words.odd_things")}
                      : Condition{.before = word, .term = word};
}

Scene::Part Scene::draw_group(bool is_plural, int conditions) {
  const lookup::Collection& collection = topics_.collection;
  std::string before, after, noun;
  std::vector<std::string> terms;
  for (int drawn = 0; drawn < conditions; ++drawn) {
    const Condition condition =
        !row_ && drawn == 0 && chance(0.14) ? draw_loose_word() : draw_condition(/*may_lead=*/true);
    if (!condition.before.empty()) before += condition.before + " ";
    if (!condition.after.empty()) after += " " + condition.after;
    if (!condition.noun.empty()) noun = condition.noun;
    if (!condition.term.empty()) terms.push_back(condition.term);
  }
  const bool is_main = &collection == desk_.catalogue.collections().data() || !collection.is_table();
  const bool is_vague = noun.empty() && (collection.nouns.empty() || (is_main && chance(0.25)));
  if (noun.empty())
    noun = is_vague ? phrase("any_row", {}) : (chance(0.6) ? collection.noun : pick(collection.nouns));
  noun = is_plural ? language_.plural(noun) : language_.singular(noun);
  if (!is_vague) terms.push_back(noun);
  return {before + noun + after, fmt::to_string(fmt::join(terms, " & "))};
}

Scene::Part Scene::draw_page() {
  const Column& column = topics_.paged.empty() ? topics_.collection.names() : *pick(topics_.paged);
  const std::string_view title = desk_.catalogue.text_of(pick(column.entries));
  if (desk_.pages.titled(title).empty()) throw Unfit();
  const std::string name = spoken(title);
  return {name, name};
}

Scene::Part Scene::recall(std::string_view name) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"earlier", "earlier_page", "again", "these", "changed", "choice"});
  if (std::ranges::count(kNames, name) == 0)
    refuse("the language has a template with the unknown slot {}", quote(name));
  if (earlier_.empty()) throw Unfit();
  const Exchange& last = earlier_.back();
  const lookup::Step& step = last.lookup.back();
  const auto term = [](bool fits, const std::string& text) {
    return fits ? Part{text, text} : throw Unfit();
  };
  if (name == "earlier_page") return term(last.pages.size() == 1, last.pages.empty() ? "" : last.pages[0]);
  if (step.verb > lookup::Verb::kCheck || last.lookup.size() > 1 || step.subjects.empty()) throw Unfit();
  if (name == "again") {
    const bool is_of_one = step.verb == lookup::Verb::kShow || step.verb == lookup::Verb::kCheck;
    return term(is_of_one || parts_.contains("changed"), to_text(lookup::Lookup{{step.verb, step.asked}}));
  }
  if (name == "earlier") {
    if (last.names.size() == 1) return {last.names[0], last.names[0]};
    return term(last.names.empty() && step.subjects.size() == 1 && step.verb == lookup::Verb::kShow,
                to_text(step.subjects));
  }
  if (name == "these")
    return term(last.names.size() > 1 || step.verb == lookup::Verb::kCount, to_text(step.subjects));
  if (name == "choice") {
    // A word that only one of the offered names has.
    const std::string word = pick(lookup::words_in(pick(last.names))).key;
    const auto has_it = [&](const std::string& each) {
      return lookup::key_of(each).find(word) != std::string::npos;
    };
    const bool fits =
        last.names.size() > 1 && step.subjects.size() == 1 && std::ranges::count_if(last.names, has_it) == 1;
    term(fits && !language_.is_in("small", word), word);
    return {word, word + " & " + to_text(step.subjects)};
  }
  lookup::Clauses clauses = step.subjects[0];
  // Another colour is asked for more often than another kind.
  lookup::Clause& clause = clauses[chance(0.6) ? 0 : random_.below(std::ssize(clauses))];
  const lookup::Match match =
      desk_.catalogue.values().match(lookup::words_in(clause.value), [](int32_t) { return true; });
  if (step.subjects.size() > 1 || clause.sign != lookup::Sign::kNone || match.values.empty() ||
      match.is_partial)
    throw Unfit();
  Role role{draw_real(topics_.own, [&](const Topic& topic) {
    return topic.route.column == desk_.catalogue.holders_of(match.values[0]).front().column &&
           is_category(topic);
  })};
  term(fold_case(value_of(role).term) != fold_case(clause.value), "");
  clause.value = value_of(role).term;
  return {clause.value, to_text(clauses)};
}

}  // namespace polymath::drills
