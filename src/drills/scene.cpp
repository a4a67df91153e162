#include "drills/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace polymath::drills {
namespace {

using lookup::Column;
using lookup::Type;

/// The alternatives of the bracket that the text opens with, which is then taken off it.
std::vector<std::string_view> take_alternatives(std::string_view& text) {
  std::vector<std::string_view> alternatives;
  size_t begin = 1, end = 0;
  for (int depth = 1; depth > 0;) {
    const char byte = text[++end];
    depth += byte == '(' ? 1 : (byte == ')' ? -1 : 0);
    if (depth > 1 || (depth == 1 && byte != '|')) continue;
    alternatives.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  text.remove_prefix(end + 1);
  return alternatives;
}

}  // namespace

std::string Scene::expand(std::string_view pattern, Scope scope) {
  constexpr int kDeepest = 32;
  if (++scope.depth > kDeepest) refuse("the language's template {} leads back to itself", quote(pattern));
  std::string text;
  for (size_t next = 0; (next = pattern.find_first_of("({$")) != std::string_view::npos;) {
    text += pattern.substr(0, next);
    pattern.remove_prefix(next);
    if (pattern[0] == '(') {
      text += expand(pick(take_alternatives(pattern)), scope);
    } else if (pattern[0] == '{') {
      text += slot(pattern.substr(1, pattern.find('}') - 1), scope);
      pattern.remove_prefix(pattern.find('}') + 1);
    } else {
      const size_t end =
          std::min(pattern.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", 1), pattern.size());
      text += end > 1 ? phrase(pattern.substr(1, end - 1), scope) : "$";
      pattern.remove_prefix(end);
    }
  }
  return text += pattern;
}

std::string Scene::phrase(std::string_view name, const Scope& scope) {
  const auto lines = language_.lines(fmt::format("phrases.{}", name));
  if (lines.empty()) refuse("the language lacks phrases.{}", name);
  return expand(pick(lines), scope);
}

std::string Scene::slot(std::string_view name, const Scope& scope) {
  if (const auto word = scope.words.find(name); word != scope.words.end()) return word->second;
  if (name == "x" && !scope.x.empty()) return phrase(scope.x, {.depth = scope.depth});
  if (scope.role != nullptr && name == "column") return noun_of(*scope.role);
  if (scope.role != nullptr && name == "value") return value_of(*scope.role).text;
  if (scope.role != nullptr && name == "number") return number_of(*scope.role).text;
  if (name.starts_with("words.")) return pick_word(name);
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos) return part(name).text;
  Role& own = role(name.substr(0, dot));
  const size_t space = std::min(name.find(' '), name.size());
  const std::string_view key = name.substr(dot + 1, space - dot - 1);
  if (key == "noun") return noun_of(own);
  if (key == "nouns") return language_.plural(noun_of(own));
  if (key == "value") return value_of(own).text;
  if (Role other{own.topic}; key == "other") return value_of(other).text;
  // A linked column that a lookup must reach by its link is only asked for by that link.
  const std::string_view x = trim(name.substr(space));
  if (!own.topic.link.empty() && x != "through" && x != "there") throw Unfit();
  return wording(own, key, {.x = x, .depth = scope.depth});
}

std::string Scene::qualified(std::string text, const Topic& topic, std::string_view how) {
  for (const lookup::TextWord& word :
       topic.rivals.empty() ? std::vector<lookup::TextWord>() : lookup::words_in(text)) {
    if (std::ranges::count(topic.rivals, word.key) > 0) throw Unfit();
  }
  if (topic.qualifiers.empty() || !(topic.needs_qualifier || chance(topic.rivals.empty() ? 0.15 : 0.45)))
    return text;
  return phrase(how, {.words = {{"words", std::move(text)}, {"qualifier", pick(topic.qualifiers)}}});
}

std::string Scene::noun_of(Role& role) {
  Topic& topic = role.topic;
  const auto nouns = topic.wordings.find("nouns");
  if (!topic.is_real()) {
    // The lookup takes the question's own word.
    if (std::exchange(role.is_unnamed, false) && nouns != topic.wordings.end())
      topic.name = pick(nouns->second);
    return topic.name;
  }
  std::string noun = topic.name;
  if (const std::string word(pick(split_on_blanks(topic.name)));
      topic.type != Type::kFlag && word.size() > 2 && chance(0.2) && !language_.is_in("small", word) &&
      desk_.catalogue.routes(topics_.collection, word) == std::vector{topic.route}) {
    noun = word;
  } else if (nouns != topic.wordings.end() && chance(0.5)) {
    noun = qualified(pick(nouns->second), topic, "qualified_noun");
  }
  return chance(0.06) ? with_slip(noun, random_) : noun;
}

// By its unit, as a count, or by a bare cue, so that the model learns to follow any cue.
std::optional<std::string> Scene::odd_question(Role& role, Scope scope) {
  const Topic& topic = role.topic;
  if (!topic.is_real()) return std::nullopt;
  const auto cues = topic.wordings.find("cues");
  if (cues != topic.wordings.end() && !topic.needs_qualifier && chance(0.15)) {
    scope.words["cue"] = pick(cues->second);
    return phrase("cued", scope);
  }
  if (topic.type != Type::kAmount) return std::nullopt;
  const std::string& unit = topic.route.column->unit;
  const auto has_unit = [&](const Topic& each) { return each.route.column->unit == unit; };
  if (!language_.names_of_unit(unit).empty() && std::ranges::count_if(topics_.own, has_unit) == 1 &&
      chance(0.15)) {
    scope.words["column"] = pick(language_.names_of_unit(unit));
  } else if (language_.singular(topic.name) != topic.name && chance(topic.meaning.empty() ? 0.6 : 0.3)) {
    scope.words["column"] = topic.name;
  } else {
    return std::nullopt;
  }
  return expand(pick(language_.lines("types.amount.ask_plural")), scope);
}

// "How long does it last?" is about a duration, where there is one, and so teaches nothing about a lifespan.
bool Scene::suits_real_column(std::string_view text, const Topic& lacking) const {
  const std::vector<lookup::TextWord> words = lookup::words_in(text);
  const lookup::Cues& cues = desk_.catalogue.cues();
  const auto sets_it_apart = [&](const lookup::TextWord& word) {
    const auto is_it = [&](std::string_view own) { return language_.stem(own) == language_.stem(word.key); };
    return cues.columns_for({&word, 1}).empty() &&
           (std::ranges::any_of(language_.items_of(lacking.meaning, "cues"), is_it) ||
            std::ranges::any_of(language_.items_of(lacking.meaning, "nouns"), is_it));
  };
  return !cues.columns_for(words).empty() && std::ranges::none_of(words, sets_it_apart);
}

std::string Scene::wording(Role& role, std::string_view key, Scope scope) {
  const Topic& topic = role.topic;
  scope.role = &role;
  if (auto question = key == "ask" ? odd_question(role, scope) : std::nullopt) return std::move(*question);
  const auto own = topic.wordings.find(key == "check" && topic.type == Type::kFlag ? "check_flag" : key);
  std::vector<std::string> general;
  const auto add = [&](std::string_view type) {
    std::ranges::copy(language_.lines(fmt::format("types.{}.{}", type, key)), std::back_inserter(general));
  };
  if (topic.type != Type::kFlag) add("any");
  add(name_of(topic.type));
  if (own == topic.wordings.end()) return expand(pick(general), scope);
  const double share =
      key == "alone"
          ? 0.4
          : std::min(0.75, 0.4 + 0.1 * static_cast<double>(own->second.size()) + (key == "ask" ? 0 : 0.3));
  if (!general.empty() && !chance(share)) return expand(pick(general), scope);
  std::string text = expand(pick(own->second), scope);
  if (!topic.is_real() && suits_real_column(text, topic)) throw Unfit();
  return qualified(std::move(text), topic, "qualified");
}

std::string Scene::write_lookup(std::string_view pattern) {
  std::string text;
  for (size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    const size_t close = pattern.find('}', open);
    const std::string_view name = pattern.substr(open + 1, close - open - 1);
    const std::string_view first = name.substr(0, name.find('.'));
    text += pattern.substr(0, open);
    pattern.remove_prefix(close + 1);
    if (roles_.contains(first) || first == "paged") {
      Role& own = role(first);
      text += name == first ? lookup::to_text(lookup::Clauses{{own.term(), own.topic.link}})
                            : (name.ends_with("value") ? value_of(own) : number_of(own)).term;
    } else if (name.starts_with("group") && parts_.contains("bare")) {
      text += (part("bare").term.empty() ? "" : part("bare").term + " & ") + part("such").term;
    } else {
      text += part(name == "group" && parts_.contains("groups") ? "groups" : name).term;
    }
  }
  text += pattern;
  return text.ends_with(" | ") ? text.substr(0, text.size() - 3) : text;
}

Scene::Role& Scene::role(std::string_view name) {
  if (const auto known = roles_.find(name); known != roles_.end()) return known->second;
  // The link and what lies beyond it go together.
  if (name == "link") {
    const auto far = std::ranges::find_if(
        roles_, [](const auto& each) { return each.second.topic.route.link != nullptr; });
    const Column* link = (far != roles_.end() ? far->second.topic : pick(topics_.linked)).route.link;
    return roles_[std::string(name)] = {*std::ranges::find(topics_.own, lookup::Route{link}, &Topic::route)};
  }
  Role drawn = draw_role(name);
  if (std::ranges::count(used_, drawn.topic.name) > 0) throw Unfit();
  used_.push_back(drawn.topic.name);
  return roles_[std::string(name)] = std::move(drawn);
}

Topic Scene::draw_real(const std::vector<Topic>& topics, const std::function<bool(const Topic&)>& suits) {
  // A meaning with many wordings needs more drills than a heading does.
  std::vector<const Topic*> fitting;
  for (const Topic& topic : topics) {
    const auto asks = topic.wordings.find("ask");
    const size_t weight = 2 + (asks != topic.wordings.end() ? asks->second.size() / 3 : 0);
    if (suits(topic) && std::ranges::count(used_, topic.name) == 0)
      fitting.insert(fitting.end(), weight, &topic);
  }
  return *pick(fitting);
}

bool Scene::is_category(const Topic& topic) {
  const Column& column = *topic.route.column;
  return column.type == Type::kText && column.distinct > 1 &&
         (column.target != nullptr || 3 * static_cast<size_t>(column.distinct) <= 2 * column.entries.size());
}

Scene::Role Scene::draw_lacking(const std::function<bool(const Topic&)>& suits) {
  return {.topic = draw_real(chance(0.55) ? topics_.absent : topics_.foreign, suits), .is_unnamed = true};
}

// "Lid colour" is not the colour, though it has that cue.
Topic Scene::draw_near_miss() {
  const std::string word(pick(split_on_blanks(pick(topics_.own).name)));
  const std::string name =
      chance(0.6) ? pick_word("words.odd_parts") + " " + word : word + " " + pick_word("words.odd_aspects");
  if (!desk_.catalogue.routes(topics_.collection, name).empty()) throw Unfit();
  return {name};
}

Scene::Role Scene::draw_role(std::string_view name) {
  const auto is_flag = [](const Topic& topic) { return topic.type == Type::kFlag; };
  const auto is_ordered = [](const Topic& topic) { return topic.type >= Type::kAmount; };
  if (name == "a" || name == "b" || name == "c") {
    if (chance(0.06)) return {chance(0.35) ? draw_near_miss() : Topic{pick_word("words.odd_columns")}};
    if (chance(name == "a" ? 0.13 : 0.04)) return draw_lacking(std::not_fn(is_flag));
    return {draw_real(topics_.own, std::not_fn(is_flag))};
  }
  if (name == "n") return chance(0.09) ? draw_lacking(is_ordered) : Role{draw_real(topics_.own, is_ordered)};
  if (name == "v") return {draw_real(topics_.own, is_category)};
  if (name == "f") {
    if (std::ranges::any_of(topics_.own, is_flag) && chance(0.65)) return {draw_real(topics_.own, is_flag)};
    if (chance(0.3)) return {.topic = draw_real(topics_.foreign, is_flag), .is_unnamed = true};
    return {{.name = pick_word(chance(0.5) ? "words.odd_flags" : "words.odd_features"), .type = Type::kFlag}};
  }
  if (name == "paged")
    return {*std::ranges::find(topics_.own, lookup::Route{pick(topics_.paged)}, &Topic::route)};
  if (name != "far" && name != "far_flag")
    refuse("the language has a template with the unknown slot {}", quote(name));
  const auto link = roles_.find("link");
  return {draw_real(topics_.linked, [&](const Topic& topic) {
    return is_flag(topic) == (name == "far_flag") &&
           (link == roles_.end() || link->second.topic.route.column == topic.route.link);
  })};
}

const Scene::Part& Scene::value_of(Role& role) {
  if (role.value) return *role.value;
  if (!role.topic.is_real()) throw Unfit();
  const Column& column = *role.topic.route.column;
  const auto own =
      row_ && role.topic.route.link == nullptr ? column.of(*row_) : std::span<const Column::Entry>();
  const Column::Entry& entry = own.empty() ? pick(column.entries) : pick(own);
  if (entry.value < 0) throw Unfit();
  std::string_view value = desk_.catalogue.text_of(entry);
  if (column.target != nullptr && column.targets[column.place_of(entry)] >= 0) {
    value = desk_.catalogue.text_of(pick(column.target->names().of(column.targets[column.place_of(entry)])));
  } else if (lookup::key_of(value) != desk_.catalogue.values().key(entry.value)) {
    value = desk_.catalogue.values().key(entry.value);
  }
  std::string said = chance(0.07) ? pick_word("words.odd_qualities") : spoken(value);
  if (chance(0.12)) said = chance(0.5) ? language_.plural(said) : language_.singular(said);
  return role.value.emplace(said, said);
}

const Scene::Part& Scene::number_of(Role& role) {
  if (role.number) return *role.number;
  const Topic& topic = role.topic;
  double amount =
      topic.is_real() ? pick(topic.route.column->amounts) : static_cast<double>(random_.below(200));
  if (std::isnan(amount) || amount < 0 || (!topic.is_real() && topic.type != Type::kAmount)) throw Unfit();
  if (topic.type == Type::kDate) {
    const std::string date(desk_.catalogue.text_of(pick(topic.route.column->entries)));
    return role.number.emplace(date, date);
  }
  if (topic.type == Type::kTime) {
    const auto hour = static_cast<int>(amount / 60), on_clock = (hour + 11) % 12 + 1;
    const std::string time =
        pick(std::array{fmt::format("{}:{}", hour, chance(0.7) ? "00" : "30"), std::to_string(on_clock),
                        fmt::format("{}{}", on_clock, hour < 12 ? "am" : "pm")});
    return role.number.emplace(time, time);
  }
  // People ask about round numbers.
  const double step =
      amount < 20 ? 1 : std::pow(10, std::floor(std::log10(amount)) - 1) * (chance(0.5) ? 5 : 1);
  const bool is_year = amount > 1500 && amount < 2100 && topic.meaning == "year";
  if (!is_year && (amount >= 10 || chance(0.5))) amount = std::max(1.0, std::round(amount / step)) * step;
  std::string digits = fmt::format("{:.10g}", amount);
  for (const std::string& word :
       chance(0.15) ? language_.keys_under("numbers.") : std::vector<std::string>()) {
    if (amount > 1 && language_.number(word) == digits) digits = word;
  }
  if (topic.meaning == "price")
    return role.number.emplace(phrase("amount", {.words = {{"number", digits}}}), digits);
  const std::string unit = topic.is_real() && chance(0.6) ? topic.route.column->unit : "";
  if (language_.unit(unit) == nullptr || unit == topic.name) return role.number.emplace(digits, digits);
  if (unit.size() <= 3 && lookup::has_digit(digits) && chance(0.5))
    return role.number.emplace(digits + unit, digits + unit);
  return role.number.emplace(digits + " " + pick(language_.names_of_unit(unit)), digits);
}

const Scene::Part& Scene::part(std::string_view name) {
  if (const auto known = parts_.find(name); known != parts_.end()) return known->second;
  Part drawn = draw_part(name);
  for (const auto& [other, part] : parts_) {
    if (!drawn.term.empty() && fold_case(part.term) == fold_case(drawn.term)) throw Unfit();
  }
  return parts_[std::string(name)] = std::move(drawn);
}

std::string with_slip(std::string text, Random& random) {
  const std::vector<lookup::TextWord> words = lookup::words_in(text);
  if (words.empty()) return text;
  const auto& [key, bytes] = words[random.below(std::ssize(words))];
  if (bytes.size() < 3 ||
      !std::ranges::all_of(slice(text, bytes), [](char byte) { return byte >= 'A' && byte <= 'z'; }))
    return text;
  const size_t at = bytes.begin + 1 + random.below(static_cast<int64_t>(bytes.size()) - 2);
  const int64_t kind = random.below(5);
  if (kind == 4 && std::string_view("aeiou").find(text[at]) != std::string_view::npos)
    return text.replace(at, 1, 1, "aeiou"[random.below(5)]);
  if (kind < 2) return text.erase(at, 1);
  if (kind == 2) return text.insert(at, 1, text[at]);
  std::swap(text[at], text[at + 1]);
  return text;
}

}  // namespace polymath::drills
