#include "lookup/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace polymath::lookup {
namespace {

bool is_over_many_rows(const Step& step) { return step.verb >= Verb::kList && step.verb <= Verb::kAverage; }

/// The stems of the words that ask for a column.
std::set<std::string> stems_of(const Column& column, const Language& language) {
  std::set<std::string> stems;
  for (const std::string& meaning : language.parts_of("meanings")) {
    if (meaning != column.meaning &&
        std::ranges::count(language.items_of(meaning, "within"), column.meaning) == 0)
      continue;
    for (const char* key : {"headings", "nouns", "cues", "ask", "alone"}) {
      for (const std::string& line : language.of_meaning(meaning, key)) {
        for (const TextWord& word : words_in(line)) stems.insert(language.stem(word.key));
      }
    }
  }
  return stems;
}

bool is_a_cue(std::string_view word, const Language& language) {
  return std::ranges::any_of(language.parts_of("meanings"), [&](const std::string& meaning) {
    return std::ranges::count(language.items_of(meaning, "cues"), word) > 0;
  });
}

/// The "spare lead" of "how long is the spare lead of X", from the words before X. Empty if they do not end
/// so.
TextWords part_asked_for(TextWords before, const Language& language) {
  constexpr size_t kLongestOpening = 4;
  const auto drop = [&](std::string_view list) {
    const bool is_there = !before.empty() && language.is_in(list, before.back().key);
    before = before.first(before.size() - (is_there ? 1 : 0));
    return is_there;
  };
  drop("definite");
  if (!drop("belonging")) return {};
  for (const size_t length : {1, 2}) {
    const auto asks = [&](const TextWord& word) { return language.is_in("asking", word.key); };
    if (before.size() <= length ||
        std::ranges::none_of(before.last(std::min(before.size(), length + kLongestOpening)), asks))
      continue;
    // "How much is delivery" needs no article, and "how much is a box" asks for the thing itself.
    const std::string& lead = before[before.size() - length - 1].key;
    if (language.is_in("definite", lead) ||
        (length == 1 && !language.is_in("small", lead) && !language.meaning_of(before.back().key).empty()))
      return before.last(length);
  }
  return {};
}

}  // namespace

bool leaves_words_out(const Lookup& lookup, const Question& question, const Catalogue& catalogue) {
  if (std::ranges::none_of(lookup, is_over_many_rows)) return false;
  const std::string used = " " + key_of(to_text(lookup)) + " ";
  const Question::Line& line = question.last();
  const auto is_unused = [&](ByteRange bytes) {
    return std::ranges::none_of(words_in(slice(line.text, bytes)), [&](const TextWord& word) {
      std::vector<std::string> forms = catalogue.language().other_numbers(word.key);
      forms.push_back(word.key);
      return std::ranges::any_of(
          forms, [&](const std::string& form) { return used.find(" " + form + " ") != std::string::npos; });
    });
  };
  // The "100g" of "price per 100g".
  const auto is_a_unit = [&](const TextWord& word) {
    return word.key.find_first_not_of("0123456789.,") != std::string::npos &&
           !catalogue.cues().columns_for({&word, 1}).empty();
  };
  const auto is_condition = [&](const SaidName& name) {
    return is_unused(name.bytes) &&
           catalogue.holders_of(name.value).front().collection->kind != Hit::kPassages &&
           std::ranges::none_of(catalogue.collections(), [&](const Collection& collection) {
             return catalogue.is_noun_for(collection, slice(line.text, name.bytes));
           });
  };
  return std::ranges::any_of(line.names, is_condition) ||
         std::ranges::any_of(line.words, [&](const TextWord& word) {
           return has_digit(word.key) && is_unused(word.bytes) && !is_a_unit(word);
         });
}

bool misses_column(const Column& column, std::string_view subject, const Question& question,
                   const Catalogue& catalogue) {
  const Language& language = catalogue.language();
  const Question::Line& line = question.last();
  const std::set<std::string> stems = stems_of(column, language);
  const auto is_cued = [&](TextWords words) {
    return std::ranges::count(catalogue.cues().columns_for(words), column.name) > 0;
  };
  const auto is_foreign = [&](const TextWord& word) {
    const auto has_it = [&](const SaidName& name) { return overlap(name.bytes, word.bytes); };
    const auto is_its_noun = [&](const Collection& each) { return catalogue.is_noun_for(each, word.key); };
    return !is_cued({&word, 1}) && !stems.contains(language.stem(word.key)) &&
           !language.is_in("common", word.key) && !language.is_in("fillers", word.key) &&
           !language.is_in("rows", language.singular(word.key)) && std::ranges::none_of(line.names, has_it) &&
           std::ranges::none_of(catalogue.collections(), is_its_noun) &&
           (key_of(subject) + " " + column.name).find(word.key) == std::string::npos;
  };

  if (const auto place = question.find(subject); place && place->line == &line) {
    const auto name = std::ranges::find_if(
        line.words, [&](const TextWord& word) { return overlap(word.bytes, place->bytes); });
    const TextWords part = part_asked_for({line.words.begin(), name}, language);
    if (!part.empty() && is_foreign(part.back()) && !is_cued(part)) return true;
  }
  const auto asks = [&](const TextWord& word) {
    return language.is_in("asking", word.key) || language.is_in("asking_alone", word.key);
  };
  const auto asking = std::ranges::find_if(line.words, asks);
  if (std::ranges::count_if(line.words, asks) != 1) return false;
  if (language.is_in("asking_alone", asking->key))
    return asking == line.words.begin() && line.text.find(',') == std::string::npos &&
           !column.meaning.empty() && !stems.contains(language.stem(asking->key)) &&
           column.type != Type::kText;
  const auto focus = std::find_if(asking + 1, line.words.end(),
                                  [&](const TextWord& word) { return !language.is_in("degrees", word.key); });
  if (focus == line.words.end() || !is_foreign(*focus) || is_cued(line.words)) return false;
  const Language::Unit *said = language.unit(focus->key), *own = language.unit(key_of(column.unit));
  if (said != nullptr)
    return own != nullptr
               ? own->dimension != said->dimension
               : !column.meaning.empty() && language.items_of(column.meaning, "stands_for").empty();
  return is_a_cue(focus->key, language) ||
         (focus == asking + 1 && !language.is_known(language.singular(focus->key)) &&
          column.type != Type::kTime);
}

}  // namespace polymath::lookup
