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

bool is_a_unit(std::string_view key, const Language& language) {
  return language.unit(key) != nullptr || is_currency(key);
}

/// A slash is "per" after money or before a unit: "£/night" and "rent/week".
std::vector<TextWord> words_with_per(std::string_view heading, bool is_money, const Language& language) {
  std::vector<TextWord> words = words_of_heading(heading, language);
  const auto after =
      std::ssize(words_of_heading(heading.substr(std::min(heading.rfind('/'), heading.size())), language));
  if (after > 0 &&
      (is_money || (std::ssize(words) > after && (is_a_unit(words.back().key, language) ||
                                                  is_a_unit(language.plural(words.back().key), language)))))
    words.insert(words.end() - after, {language.line("replies.per")});
  return words;
}

/// The "kg" of "weight in kg", but not that of "price per kg".
std::string take_unit(std::vector<TextWord>& words, const Language& language) {
  if (words.empty() || !is_a_unit(words.back().key, language) ||
      std::ranges::count(words, language.line("replies.per"), &TextWord::key) > 0 ||
      (words.size() > 1 && !language.meanings_of(key_of(words)).empty()))
    return "";
  std::string unit = words.back().key;
  // The "min" of "price min" is no minute.
  const std::string_view meaning = language.meaning_of(key_of(std::span(words).first(words.size() - 1)));
  if (language.is_in("doubtful_units", unit) && !is_currency(unit) && !meaning.empty() &&
      std::ranges::count(language.items_of(meaning, "measures"), language.unit(unit)->dimension) == 0)
    return "";
  if (words.size() > 1) words.pop_back();
  if (words.size() > 1 && language.is_in("small", words.back().key)) words.pop_back();
  return unit;
}

std::string take_opening(std::vector<TextWord>& words, const Language& language) {
  // A thing has a "case included", and is not one.
  if (words.size() > 1 && language.is_in("flag_endings", words.back().key) &&
      language.meanings_of(key_of(words)).empty())
    return std::string(language.items("words.flag_openings").back());
  for (const ptrdiff_t length : {2, 1}) {
    std::string opening = std::ssize(words) > length ? key_of(std::span(words).first(length)) : "";
    if (!language.is_in("flag_openings", opening) && !language.is_in("count_openings", opening)) continue;
    words.erase(words.begin(), words.begin() + length);
    return opening;
  }
  return "";
}

/// What its amounts measure: one of the language's dimensions, "money", "share" or "year". Empty if that is
/// not known.
std::string_view dimension_of(const Column& column, const Language& language) {
  if (column.type != Type::kAmount) return "";
  // Pounds are a weight or a price.
  if (is_currency(column.heading_unit) && language.unit(key_of(column.heading_unit)) != nullptr) return "";
  if (column.heading_unit == "%" || column.unit == "%") return "share";
  if (const Language::Unit* unit = language.unit(key_of(column.unit))) return unit->dimension;
  const std::vector<std::string_view> unit = split_on_blanks(column.unit);
  if (is_currency(column.heading_unit) || (!unit.empty() && is_currency(unit[0]))) return "money";
  const auto is_year = [](double amount) {
    return std::isnan(amount) || (amount >= 1500 && amount <= 2100 && amount == std::floor(amount));
  };
  return unit.empty() && std::ranges::all_of(column.amounts, is_year) ? "year" : "";
}

/// Digits in groups, after a zero, a plus or a bracket.
bool is_phone(std::string_view cell) {
  constexpr size_t kShortest = 10;
  return cell.size() >= kShortest && cell.find_first_of("0+(") == 0 &&
         cell.find(' ') != std::string_view::npos &&
         cell.find_first_not_of("0123456789 +()-") == std::string_view::npos;
}

class MeaningFinder {
 public:
  MeaningFinder(const Column& column, const Language& language)
      : column_(column), language_(language), dimension_(dimension_of(column, language)) {}

  /// Of the meanings that have this heading, the one whose words best fit the cells.
  std::string_view by_heading(std::string_view key) const {
    const Language::Lines meanings = language_.meanings_of(
        language_.meanings_of(key).empty() ? language_.singular(key) : std::string(key));
    std::string_view best;
    for (const std::string& meaning : meanings | std::views::reverse) {
      if (fits(meaning) && (best.empty() || is_usual(column_.type, meaning, language_) ||
                            !is_usual(column_.type, best, language_)))
        best = meaning;
    }
    return best;
  }

  /// The longest run of words comes first, then the last, and a vague one such as "type" after all.
  std::string_view by_words(std::span<const std::string_view> words) const {
    for (const bool is_vague : {false, true}) {
      for (size_t length = words.size(); length > 0; --length) {
        for (size_t first = words.size() - length + 1; first-- > 0;) {
          const std::string key = fmt::to_string(fmt::join(words.subspan(first, length), " "));
          const std::string_view meaning = by_heading(key);
          // A "birth rate" is no price, unless it is in money.
          if (language_.is_in("vague_headings", key) == is_vague && !meaning.empty() &&
              (!is_vague || !dimension_.empty() || language_.items_of(meaning, "measures").empty()))
            return meaning;
        }
      }
    }
    return {};
  }

  std::string_view by_abbreviation(std::string_view word) const {
    std::set<std::string_view> found;
    for (const std::string& meaning : language_.parts_of("meanings")) {
      const auto is_meant = [&](std::string_view heading) {
        // "Port" is not short for "portion", but "port." may be.
        return heading.find(' ') == std::string_view::npos &&
               (!heading.starts_with(word) || column_.heading.ends_with('.')) &&
               abbreviates(word, heading, language_);
      };
      if (std::ranges::any_of(language_.items_of(meaning, "headings"), is_meant) && fits(meaning))
        found.insert(meaning);
    }
    return found.size() == 1 ? *found.begin() : std::string_view();
  }

  std::string_view by_cells(const Collection& own, const KnowledgeStore& store) const {
    // One mass is the thing's weight, and several are its ingredients.
    const auto is_alike = [&](const Column& other) { return dimension_of(other, language_) == dimension_; };
    const bool unit_tells =
        !dimension_.empty() && (language_.is_in("rates", split_on_blanks(column_.name)[0]) ||
                                std::ranges::count_if(own.columns, is_alike) == 1);
    std::vector<std::string> cells;
    bool are_phones = column_.type == Type::kText && !column_.entries.empty();
    for (const Column::Entry& entry : column_.entries | std::views::take(kCellsSampled)) {
      cells.push_back(key_of(store.strings[entry.text]));
      are_phones = are_phones && is_phone(store.strings[entry.text]);
    }
    sort_distinct(cells);
    for (const std::string& meaning : language_.parts_of("meanings")) {
      const auto values = language_.items_of(meaning, "values");
      const auto is_listed = [&](const std::string& cell) { return std::ranges::count(values, cell) > 0; };
      const bool has_its_values = !values.empty() && cells.size() > 2 &&
                                  3 * std::ranges::count_if(cells, is_listed) >= 2 * std::ssize(cells);
      const auto signs = language_.items_of(meaning, "stands_for");
      if (are_phones && std::ranges::count(signs, "phone") > 0) return meaning;
      const bool has_its_unit = unit_tells && std::ranges::count(signs, dimension_) > 0;
      if ((has_its_values || has_its_unit) && fits(meaning)) return meaning;
    }
    return {};
  }

  /// Whether the cells are the very kind that the meaning is for.
  bool is_just_so(std::string_view meaning) const {
    return !meaning.empty() && is_usual(column_.type, meaning, language_) &&
           (dimension_ != "money" || !language_.items_of(meaning, "measures").empty());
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
  // The "m" of "£m" is no length.
  bool is_scaled = false;
  for (size_t offset = 0; offset < heading.size();)
    is_scaled = u_charType(next_character(heading, offset)) == U_CURRENCY_SYMBOL || is_scaled;
  const size_t bracket = std::min(heading.find_first_of("([", 1), heading.size());
  const auto inside = split_on(std::string_view(heading).substr(bracket), "()[]");
  const std::string note = inside.empty() ? "" : key_of(inside[0]);
  const bool notes_unit = unit.empty() && !is_scaled && is_a_unit(note, language);
  if (notes_unit) unit = inside[0];
  if (notes_unit || language.is_in("idle_notes", note))
    heading.erase(bracket, heading.find_first_of(")]", bracket) - bracket);

  std::vector<TextWord> words = words_with_per(heading, is_currency(unit), language);
  if (may_have_unit && unit.empty() && !is_scaled) unit = take_unit(words, language);
  column.opening = take_opening(words, language);
  if (words.empty() || words[0].key == language.line("replies.per"))
    words.insert(words.begin(), {language.line(is_currency(unit) ? "replies.money" : "replies.column")});
  column.name = key_of(words);
}

void guess_meaning(Column& column, const Language& language) {
  column.meaning = language.meaning_of(column.name);
  column.is_plain = !language.meanings_of(column.name).empty();
  if (column.meaning.empty()) column.meaning = language.meaning_of(head_of(column.name, language).back());
}

void find_meaning(Column& column, const Collection& own, const KnowledgeStore& store,
                  const Language& language) {
  const MeaningFinder finder(column, language);
  const std::vector<std::string_view> head = head_of(column.name, language);
  std::string_view meaning = finder.by_heading(column.name);
  // "Est" in pounds is no year, and "dep" in words no departure.
  if (language.is_in("clipped", column.name) && !finder.is_just_so(meaning)) {
    column.is_plain = false;
    column.meaning = finder.by_cells(own, store);
    return;
  }
  column.is_plain = !meaning.empty();
  // A yes under "smoking ban" is a no under "smoking".
  if (meaning.empty() && column.type != Type::kFlag) meaning = finder.by_words(head);
  if (meaning.empty()) meaning = finder.by_abbreviation(head.back());
  column.meaning = meaning.empty() ? finder.by_cells(own, store) : meaning;

  // A sentence needs "deposit" for "dep", and "weekly price" for "weekly".
  if (language.is_in("rates", column.name) && dimension_of(column, language) == "money")
    column.name += " " + language.line("replies.money");
  for (const std::string_view whole : language.items_of(column.meaning, "headings")) {
    if (language.is_in("clipped", column.name) && whole.starts_with(column.name)) column.name = whole;
  }
}

bool runs_together(std::string_view brief, TextWords words, const Language& language) {
  std::string whole, initials;
  for (const TextWord& word : words) {
    whole += word.key;
    initials += word.key.front();
  }
  return words.size() > 1 && (brief == whole || (brief == initials && !language.is_known(brief) &&
                                                 !language.is_in("small", words.front().key) &&
                                                 !language.is_in("small", words.back().key)));
}

bool abbreviates(std::string_view brief, std::string_view whole, const Language& language) {
  constexpr size_t kShortest = 3, kLongWord = 7;
  if (brief.size() < kShortest || whole.size() <= brief.size() || brief[0] != whole[0] || has_digit(brief) ||
      language.is_known(brief))
    return false;
  if (whole.starts_with(brief))
    return whole.size() >= (brief.size() > kShortest ? brief.size() + 3 : kLongWord);
  size_t matched = 0;
  for (const char letter : whole) matched += matched < brief.size() && letter == brief[matched] ? 1 : 0;
  return matched == brief.size() && std::ranges::none_of(brief.substr(1), [&](char letter) {
           return language.is_in("vowels", {&letter, 1});
         });
}

}  // namespace polymath::lookup
