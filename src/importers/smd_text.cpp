#include "importers/smd_text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "common/text.hpp"

namespace polymath {
namespace {

using Words = SmdSpelling::Words;

constexpr size_t kLongestEntity = 200;
/// Last words that the entities spell one way and the speakers another.
constexpr auto kSpokenEndings = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"ave", "avenue"}, {"dr", "drive"}, {"miles", "mile"}});

bool is_in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter > 0x7f; }

bool is_number(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_temperature(std::string_view word) {
  return word.ends_with('f') && is_number(word.substr(0, word.size() - 1));
}

/// Words and single marks, in lower case.
Words cut(std::string_view text) {
  std::string folded = fold_case(text);
  boost::replace_all(folded, "’", "'");
  boost::replace_all(folded, "\u00a0", " ");
  Words pieces;
  for (auto start = folded.begin(); start != folded.end();) {
    const auto end = is_in_word(*start) ? std::find_if_not(start, folded.end(), is_in_word) : start + 1;
    if (static_cast<unsigned char>(*start) > ' ') pieces.emplace_back(start, end);
    start = end;
  }
  return pieces;
}

Words plain_words(std::string_view text) {
  Words words;
  std::string_view previous;
  for (const std::string& piece : cut(text)) {
    if (piece == "re" && previous == "'") {
      words.emplace_back("are");
    } else if ((piece == "am" || piece == "pm") && is_number(previous)) {
      words.back() += piece;
    } else if (piece != "." && piece != "'") {
      // "60-70F" names two temperatures.
      if (is_temperature(piece) && previous == "-" && words.size() > 1 && is_number(words.end()[-2]))
        words.end()[-2] += 'f';
      words.push_back(piece);
    }
    previous = piece;
  }
  return words;
}

/// "Gas stations", "113 Arbol Drive" and "doctor's appointment" are mentions too.
std::vector<Words> other_mentions(const Words& words) {
  if (words.size() < 2) return {};
  std::vector<Words> mentions;
  const auto end_with = [&](std::string_view ending) { mentions.emplace_back(words).back() = ending; };
  const std::string& last = words.back();
  end_with(last.ends_with('y') ? last.substr(0, last.size() - 1) + "ies" : last + "s");
  for (const auto& [written, spoken] : kSpokenEndings) {
    if (last == written) end_with(spoken);
  }
  if (words == Words{"doctor", "appointment"})
    mentions.insert(mentions.end(), {{"doctor", "s", last}, {"doctors", last}});
  return mentions;
}

}  // namespace

SmdSpelling::SmdSpelling(const Json& ontology) {
  for (const Json& domain : ontology.at("domains").members()) {
    for (const Json& slot : domain.at("slots").members()) {
      const auto values = slot.find("possible_values");
      if (!values) continue;
      for (const Json& value : values->items()) {
        if (value.string().size() > kLongestEntity)
          value.refuse(fmt::format("is longer than {} bytes", kLongestEntity));
        add(value.string());
        // GLMP also counts "yoga" for "yoga activity", "5th" for "the 5th" and "jill" for "jills house".
        const Words words = plain_words(value.string());
        if (words.size() != 2) continue;
        if (words[1] == "activity" || words[1] == "appointment") add(words[0]);
        if (words[0] == "the" && slot.key() == "date") add(words[1]);
        if (words[1] == "house" && slot.key() == "poi") add(words[0].substr(0, words[0].size() - 1));
      }
    }
  }
}

void SmdSpelling::add(std::string_view value) {
  const Words words = plain_words(value);
  if (words.empty()) return;
  // An entity keeps its full stops, as in p_._f_._changs.
  Words pieces = cut(value);
  std::erase(pieces, "'");
  const std::string entity = fmt::to_string(fmt::join(pieces, "_"));
  entities_.insert(entity);
  entity_by_mention_[words] = entity;
  for (const Words& mention : other_mentions(words)) entity_by_mention_.try_emplace(mention, entity);
  longest_mention_ = std::max(longest_mention_, words.size() + 1);
}

Words SmdSpelling::words_of(std::string_view text) const {
  const Words plain = plain_words(text);
  Words words;
  for (auto start = plain.begin(); start != plain.end();) {
    Words mention(start, start + std::min<ptrdiff_t>(longest_mention_, plain.end() - start));
    while (!mention.empty() && !entity_by_mention_.contains(mention)) mention.pop_back();
    words.push_back(mention.empty() ? *start : entity_by_mention_.at(mention));
    start += std::max<ptrdiff_t>(std::ssize(mention), 1);
  }
  return words;
}

Words SmdSpelling::entities_among(const Words& words) const {
  Words found;
  for (const std::string& word : words) {
    if (entities_.contains(word) && std::ranges::count(found, word) == 0) found.push_back(word);
  }
  return found;
}

}  // namespace polymath
