#include "lookup/heading.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "text/amounts.hpp"

namespace polymath::lookup {
namespace {

constexpr size_t kCellsSampled = 200;

/// Takes a currency's sign or "%" out of a heading. That of "£k" is no unit of the cells.
std::string take_sign(std::string& heading) {
  for (size_t end = 0; end < heading.size();) {
    const size_t begin = end;
    const int32_t character = next_character(heading, end);
    if ((character != '%' && u_charType(character) != U_CURRENCY_SYMBOL) ||
        u_isalnum(character_before(heading, begin)) || u_isalnum(character_at(heading, end)))
      continue;
    std::string sign = heading.substr(begin, end - begin);
    heading.erase(begin, end - begin);
    return sign;
  }
  return "";
}

/// What its amounts measure: one of the language's dimensions, "money" or "year". Empty if that is not known.
std::string_view dimension_of(const Column& column, const Language& language) {
  if (column.type != Type::kAmount) return "";
  if (const Language::Unit* unit = language.unit(key_of(column.unit))) return unit->dimension;
  const std::vector<std::string_view> unit = split_on_blanks(column.unit);
  if (is_currency(column.heading_unit) || (!unit.empty() && is_currency(unit[0]))) return "money";
  const auto is_year = [](double amount) {
    return std::isnan(amount) || (amount >= 1500 && amount <= 2100 && amount == std::floor(amount));
  };
  return unit.empty() && std::ranges::all_of(column.amounts, is_year) ? "year" : "";
}

class MeaningFinder {
 public:
  MeaningFinder(const Column& column, const Language& language)
      : column_(column), language_(language), dimension_(dimension_of(column, language)) {}

  /// Of the meanings that have this heading, the first whose words would fit the cells.
  std::string_view by_heading(std::string_view key) const {
    for (const std::string& form : {std::string(key), language_.singular(key)}) {
      for (const std::string& meaning : language_.meanings_of(form)) {
        if (fits(meaning)) return meaning;
      }
    }
    return {};
  }

  /// The longest run of words comes first, then the last, and a vague one such as "type" after all.
  std::string_view by_words(std::span<const std::string_view> words) const {
    for (const bool is_vague : {false, true}) {
      for (size_t length = words.size(); length > 0; --length) {
        for (size_t first = words.size() - length + 1; first-- > 0;) {
          const std::string key = fmt::to_string(fmt::join(words.subspan(first, length), " "));
          if (language_.is_in("vague_headings", key) == is_vague && !by_heading(key).empty())
            return by_heading(key);
        }
      }
    }
    return {};
  }

  std::string_view by_abbreviation(std::string_view word) const {
    std::set<std::string_view> found;
    for (const std::string& meaning : language_.parts_of("meanings")) {
      const auto is_meant = [&](std::string_view heading) {
        return heading.find(' ') == std::string_view::npos && abbreviates(word, heading, language_);
      };
      if (std::ranges::any_of(language_.items_of(meaning, "headings"), is_meant) && fits(meaning))
        found.insert(meaning);
    }
    return found.size() == 1 ? *found.begin() : std::string_view();
  }

  std::string_view by_cells(const KnowledgeStore& store) const {
    std::vector<std::string> cells;
    for (const Column::Entry& entry : column_.entries | std::views::take(kCellsSampled))
      cells.push_back(key_of(store.strings[entry.text]));
    sort_distinct(cells);
    for (const std::string& meaning : language_.parts_of("meanings")) {
      const auto values = language_.items_of(meaning, "values");
      const auto is_listed = [&](const std::string& cell) { return std::ranges::count(values, cell) > 0; };
      const bool has_its_values = !values.empty() && cells.size() > 2 &&
                                  3 * std::ranges::count_if(cells, is_listed) >= 2 * std::ssize(cells);
      const bool has_its_unit = std::ranges::count(language_.items_of(meaning, "stands_for"), dimension_) > 0;
      if ((has_its_values || has_its_unit) && fits(meaning)) return meaning;
    }
    return {};
  }

 private:
  bool fits(std::string_view meaning) const {
    // A "length" in minutes is no distance. Any number can look like a year.
    const auto dimensions = language_.items_of(meaning, "measures");
    return suits(column_.type, meaning, language_) &&
           (dimensions.empty() || dimension_.empty() || dimension_ == "year" ||
            std::ranges::count(dimensions, dimension_) > 0);
  }

  const Column& column_;
  const Language& language_;
  std::string_view dimension_;
};

/// "Price" of "price per night".
std::vector<std::string_view> head_of(std::string_view name, const Language& language) {
  std::vector<std::string_view> words = split_on_blanks(name);
  words.erase(std::find_if(words.begin() + 1, words.end(),
                           [&](std::string_view word) {
                             return word == language.line("replies.per") || language.is_in("small", word);
                           }),
              words.end());
  return words;
}

}  // namespace

std::vector<TextWord> words_of_heading(std::string_view heading, const Language& language) {
  std::string spaced;
  for (size_t offset = 0; offset < heading.size();) {
    const bool follows_lower = u_islower(character_before(heading, offset)) != 0;
    const int32_t character = next_character(heading, offset);
    if (follows_lower && u_isupper(character) && !u_isdigit(character_at(heading, offset)) &&
        spaced.size() > 1)
      spaced += ' ';
    append_character(spaced, character == '#' || character == '+' ? ' ' : character);
  }
  std::vector<TextWord> words = words_in(spaced);
  for (TextWord& word : words) word.key = language.spelt_out(word.key);
  return words;
}

void read_heading(Column& column, const Language& language, bool may_have_unit) {
  std::string heading = column.heading;
  std::string& unit = column.heading_unit = take_sign(heading);
  const std::string& per = language.line("replies.per");
  const auto is_a_unit = [&](std::string_view key) {
    return language.unit(key) != nullptr || is_currency(key);
  };
  const size_t bracket = std::min(heading.find_first_of("([", 1), heading.size());
  const auto inside = split_on(std::string_view(heading).substr(bracket), "()[]");
  const std::string note = inside.empty() ? "" : key_of(inside[0]);
  const bool notes_unit = !inside.empty() && unit.empty() && is_a_unit(note);
  if (notes_unit) unit = inside[0];
  if (notes_unit || language.is_in("idle_notes", note)) heading.resize(bracket);

  std::vector<TextWord> words = words_of_heading(heading, language);
  if (const size_t slash = heading.rfind('/'); slash != std::string::npos) {
    const size_t after = words_of_heading(heading.substr(slash), language).size();
    if (after > 0 &&
        (is_currency(unit) || (words.size() > after && is_a_unit(language.plural(words.back().key))) ||
         (words.size() > after && is_a_unit(words.back().key))))
      words.insert(words.end() - static_cast<ptrdiff_t>(after), {per});
  }
  if (may_have_unit && unit.empty() && !words.empty() && is_a_unit(words.back().key) &&
      std::ranges::count(words, per, &TextWord::key) == 0 &&
      (words.size() == 1 || language.meanings_of(key_of(words)).empty())) {
    unit = words.back().key;
    if (words.size() > 1) words.pop_back();
    if (words.size() > 1 && language.is_in("small", words.back().key)) words.pop_back();
  }
  for (const size_t length : {2, 1}) {
    if (words.size() > length && language.is_in("idle_openings", key_of(std::span(words).first(length))))
      words.erase(words.begin(), words.begin() + static_cast<ptrdiff_t>(length));
  }
  if (words.empty() || words[0].key == per)
    words.insert(words.begin(), {language.line(is_currency(unit) ? "replies.money" : "replies.column")});
  column.name = key_of(words);
}

void guess_meaning(Column& column, const Language& language) {
  column.meaning = language.meaning_of(column.name);
  column.is_plain = !language.meanings_of(column.name).empty();
  if (column.meaning.empty()) column.meaning = language.meaning_of(head_of(column.name, language).back());
}

void find_meaning(Column& column, const KnowledgeStore& store, const Language& language) {
  const MeaningFinder finder(column, language);
  const std::vector<std::string_view> head = head_of(column.name, language);
  const auto negates = [&](std::string_view word) {
    return language.is_in("negations", word) || language.is_in("negations_after", word);
  };
  std::string_view meaning = finder.by_heading(column.name);
  column.is_plain = !meaning.empty();
  // The questions about pets are not those about "no pets".
  if (meaning.empty() && (column.type != Type::kFlag || std::ranges::none_of(head, negates)))
    meaning = finder.by_words(head);
  if (meaning.empty()) meaning = finder.by_abbreviation(head.back());
  column.meaning = meaning.empty() ? finder.by_cells(store) : meaning;

  // A sentence needs "deposit" for "dep", and "weekly price" for "weekly".
  if (language.is_in("rates", column.name) && dimension_of(column, language) == "money")
    column.name += " " + language.line("replies.money");
  for (const std::string_view whole : language.items_of(column.meaning, "headings")) {
    if (language.is_in("clipped", column.name) && whole.starts_with(column.name)) column.name = whole;
  }
}

bool abbreviates(std::string_view brief, std::string_view word, const Language& language) {
  constexpr size_t kShortest = 3;
  if (brief.size() < kShortest || word.size() <= brief.size() || brief[0] != word[0] || has_digit(brief) ||
      language.is_known(brief))
    return false;
  if (word.starts_with(brief)) return brief.size() > kShortest && word.size() > brief.size() + 2;
  size_t matched = 0;
  for (const char letter : word) matched += matched < brief.size() && letter == brief[matched] ? 1 : 0;
  return matched == brief.size() && std::ranges::none_of(brief.substr(1), [&](char letter) {
           return language.is_in("vowels", {&letter, 1});
         });
}

}  // namespace polymath::lookup
