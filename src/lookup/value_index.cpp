#include "lookup/value_index.hpp"

#include <algorithm>
#include <ranges>

#include "common/text.hpp"

namespace polymath::lookup {
namespace {

// What each difference between a phrase and a value costs.
constexpr int32_t kOtherNumber = 1, kSmallWord = 1, kPart = 3, kSlip = 5, kLoose = 7;

constexpr size_t kShortestSlip = 4, kShortestLoose = 6, kShortestAbbreviation = 4, kLongestWord = 64;
constexpr size_t kShortestMisheard = 8, kFirstLateLetter = 3;

std::string without_doubles(std::string_view word) {
  std::string letters(word);
  letters.erase(std::ranges::unique(letters).begin(), letters.end());
  return letters;
}

/// As "defense" is to "defence", and "intro" to "introduction". It takes another word to make that a match.
bool is_loosely(std::string_view said, std::string_view word) {
  if (said.front() != word.front() || said.size() > kLongestWord || has_digit(said) || has_digit(word))
    return false;
  if (said.size() >= kShortestAbbreviation && word.starts_with(said) && word.size() >= said.size() + 4)
    return true;
  if (said.size() > 2 && std::ranges::is_permutation(said, word)) return true;
  return said.size() >= kShortestLoose && edit_distance(without_doubles(said), without_doubles(word)) <= 1;
}

}  // namespace

int32_t ValueIndex::add(std::string_view value) {
  const std::vector<TextWord> words = words_in(value);
  if (words.empty()) return -1;
  const int32_t number = values_(key_of(words));
  if (number < count_of(spans_)) return number;
  for (const TextWord& word : words) words_.push_back(word_numbers_(word.key));
  spans_.push_back({count_of(words_) - count_of(words), count_of(words_)});
  return number;
}

void ValueIndex::finish() {
  std::vector<std::string> spellings;
  std::vector<int32_t> words;
  for (int32_t word = 0; word < spellings_.size(); ++word) {
    is_small_.push_back(language_.is_in("small", spellings_[word]));
    negates_.push_back(language_.is_in("negations", spellings_[word])
                           ? -1
                           : (language_.is_in("negations_after", spellings_[word]) ? 1 : 0));
    if (spellings_[word].size() < kShortestSlip || has_digit(spellings_[word])) continue;
    spellings.emplace_back(spellings_[word]);
    words.push_back(word);
  }
  near_words_.resize(words.size());
  for (size_t index = 0; const int32_t number : near_.add(std::move(spellings)))
    near_words_[number] = words[index++];

  std::vector<Postings::Entry> entries;
  for (int32_t value = 0; value < size(); ++value) {
    for (const int32_t word : words_of(value)) entries.push_back({word, value});
  }
  holding_ = {spellings_.size(), entries};
  entries.clear();
  for (int32_t value = 0; value < size(); ++value) {
    words.assign(words_of(value).begin(), words_of(value).end());
    has_plain_parts_.push_back(
        words.size() > 1 && !is_small_[words[0]] &&
        std::ranges::none_of(words, [&](int32_t word) { return negates_[word] != 0; }));
    std::ranges::sort(words, {}, [&](int32_t word) {
      return std::tuple(static_cast<bool>(is_small_[word]), holding_.of(word).size(), word);
    });
    entries.push_back({words[0], value});
    // The second is for when the first is loosely spelt. A common one would make every search slow.
    constexpr size_t kMostValues = 1000;
    if (words.size() > 1 && holding_.of(words[1]).size() <= kMostValues) entries.push_back({words[1], value});
  }
  anchored_ = {spellings_.size(), entries};
}

std::vector<ValueIndex::Reading> ValueIndex::read(TextWords text) const {
  std::vector<Reading> readings;
  for (const auto& [key, bytes] : text) {
    Reading& reading = readings.emplace_back(key, language_.is_in("small", key));
    std::vector<std::string> forms = language_.other_numbers(key);
    forms.insert(forms.begin(), key);
    for (const std::string& form : forms) {
      if (const StringId word = word_numbers_.find(form); word != kNoString)
        reading.words.emplace_back(word, form == key ? 0 : kOtherNumber);
    }
    if (!reading.words.empty() || key.size() < kShortestSlip || has_digit(key) || language_.is_known(key))
      continue;
    for (const std::string& form : {key, language_.singular(key)}) {
      for (const int32_t number : near_.find_near(form))
        reading.words.emplace_back(near_words_[number], kSlip);
    }
    // Two long names seldom differ in one late vowel alone.
    for (size_t at = kFirstLateLetter;
         key.size() >= kShortestMisheard && at + 1 < std::min(key.size(), kLongestWord); ++at) {
      if (!language_.is_in("vowels", key.substr(at, 1))) continue;
      for (const std::string_view vowel : language_.items("words.vowels")) {
        if (const StringId word = word_numbers_.find(std::string(key).replace(at, 1, vowel));
            word != kNoString)
          reading.words.emplace_back(word, kSlip);
      }
    }
    sort_distinct(reading.words);
  }
  return readings;
}

std::optional<int32_t> ValueIndex::cost_of(const Reading& said, int32_t word, bool may_be_loose) const {
  for (const auto& [own, cost] : said.words) {
    if (own == word) return cost;
  }
  const bool is_loose = may_be_loose && said.words.empty() && is_loosely(said.key, spellings_[word]);
  return is_loose ? std::optional(kLoose) : std::nullopt;
}

// With the start of the text. Either side may have small words that the other lacks, but not at its end.
std::optional<ValueIndex::Alignment> ValueIndex::align(int32_t value, std::span<const Reading> text) const {
  const std::span<const int32_t> words = words_of(value);
  Alignment alignment{0, 0};
  int32_t firm = 0, loose = 0;
  for (size_t next = 0; next < words.size();) {
    if (alignment.end == text.size()) return std::nullopt;
    const Reading& said = text[alignment.end];
    if (const auto cost = cost_of(said, words[next], words.size() > 1)) {
      (*cost == kLoose ? loose : firm) += said.is_small ? 0 : 1;
      alignment = {alignment.cost + *cost, alignment.end + 1};
      ++next;
      continue;
    }
    if (is_small_[words[next]] && next + 1 < words.size()) {
      ++next;
    } else if (said.is_small && alignment.end > 0) {
      ++alignment.end;
    } else {
      return std::nullopt;
    }
    alignment.cost += kSmallWord;
  }
  return loose <= std::min(firm, 1) ? std::optional(alignment) : std::nullopt;
}

std::optional<int32_t> ValueIndex::cost_as_part(int32_t value, std::span<const Reading> phrase) const {
  int32_t total = kPart;
  for (const Reading& said : phrase) {
    // The "A" of "Vitamin A" counts.
    if (said.is_small && &said != &phrase.back()) continue;
    std::optional<int32_t> least;
    for (const int32_t word : words_of(value)) {
      if (const auto cost = cost_of(said, word, phrase.size() > 1))
        least = std::min(*cost, least.value_or(*cost));
    }
    if (!least) return std::nullopt;
    total += *least;
  }
  // "Smoking" is no part of "non-smoking", nor "gluten" of "gluten free".
  const std::span<const int32_t> words = words_of(value);
  for (size_t second = 1; second < words.size(); ++second) {
    const auto is_said = [&](int32_t word) {
      return std::ranges::any_of(phrase,
                                 [&](const Reading& said) { return cost_of(said, word, false).has_value(); });
    };
    if ((negates_[words[second - 1]] < 0 && !is_said(words[second - 1]) && is_said(words[second])) ||
        (negates_[words[second]] > 0 && !is_said(words[second]) && is_said(words[second - 1])))
      return std::nullopt;
  }
  return total;
}

// Its cost, and whether as the whole value.
std::pair<std::optional<int32_t>, bool> ValueIndex::compare(int32_t value,
                                                            std::span<const Reading> phrase) const {
  if (const auto whole = align(value, phrase); whole && whole->end == phrase.size())
    return {whole->cost, true};
  return {cost_as_part(value, phrase), false};
}

Match ValueIndex::match(TextWords phrase, const std::function<bool(int32_t)>& is_wanted) const {
  if (const StringId value = values_.find(key_of(phrase)); value != kNoString && is_wanted(value))
    return {{value}};
  while (!phrase.empty() && language_.is_in("small", phrase.front().key)) phrase = phrase.subspan(1);
  const std::vector<Reading> readings = read(phrase);
  const auto rarity = [&](const Reading& reading) {
    size_t values = 0;
    for (const auto& [word, cost] : reading.words) values += holding_.of(word).size();
    return std::pair(reading.is_small || values == 0, values);
  };
  Match best;
  if (readings.empty()) return best;
  for (const auto& [word, least] : std::ranges::min_element(readings, {}, rarity)->words) {
    for (const int32_t value : holding_.of(word)) {
      if (!is_wanted(value)) continue;
      // One word can be a part of half the names, and mostly needs no closer look.
      const auto [cost, is_whole] = readings.size() == 1 && has_plain_parts_[value]
                                        ? std::pair(std::optional(kPart + least), false)
                                        : compare(value, readings);
      if (!cost || (!best.values.empty() && *cost > best.cost)) continue;
      if (best.values.empty() || *cost < best.cost) best = {{}, *cost, !is_whole};
      best.values.push_back(value);
    }
  }
  if (std::ranges::adjacent_find(best.values, std::greater_equal()) != best.values.end())
    sort_distinct(best.values);
  return best;
}

std::vector<int32_t> ValueIndex::variants_of(int32_t value, bool longer_too) const {
  const std::vector<TextWord> phrase = words_in(key(value));
  const std::vector<Reading> readings = read(phrase);
  std::vector<int32_t> variants;
  for (const auto& [word, cost] : readings.back().words) {
    for (const int32_t other : holding_.of(word)) {
      const std::span<const int32_t> words = words_of(other);
      if (words.back() == word &&
          (longer_too ? words.size() >= phrase.size() : words.size() == phrase.size()) &&
          cost_as_part(other, readings))
        variants.push_back(other);
    }
  }
  return variants;
}

std::vector<SaidName> ValueIndex::find_in(TextWords text) const {
  struct Candidate {
    int32_t length, cost, value;
    size_t begin;
  };
  const std::vector<Reading> readings = read(text);
  std::vector<Candidate> candidates;
  const auto try_around = [&](int32_t value, size_t place) {
    for (size_t begin = place - std::min(place, words_of(value).size()); begin <= place; ++begin) {
      if (const auto found = align(value, std::span(readings).subspan(begin)))
        candidates.push_back({static_cast<int32_t>(found->end), found->cost, value, begin});
    }
  };
  for (size_t place = 0; place < readings.size(); ++place) {
    if (readings[place].is_small) continue;
    for (const auto& [word, cost] : readings[place].words) {
      for (const int32_t value : anchored_.of(word)) try_around(value, place);
    }
  }
  std::ranges::sort(candidates, {}, [](const Candidate& each) {
    return std::tuple(-each.length, each.cost, each.begin, each.value);
  });
  std::vector<SaidName> names;
  for (const Candidate& each : candidates) {
    const ByteRange bytes = bytes_of(text.subspan(each.begin, each.length));
    if (std::ranges::none_of(names, [&](const SaidName& name) { return overlap(name.bytes, bytes); }))
      names.push_back({each.value, bytes});
  }
  std::ranges::sort(names, {}, [](const SaidName& name) { return name.bytes.begin; });
  return names;
}

}  // namespace polymath::lookup
