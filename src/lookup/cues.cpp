#include "lookup/cues.hpp"

#include <algorithm>
#include <ranges>

#include "common/text.hpp"
#include "lookup/heading.hpp"

namespace polymath::lookup {

Cues::Cues(std::span<const Collection> collections, const Language& language) : language_(language) {
  for (const Collection& collection : collections) {
    for (const Column& column : collection.columns) {
      if (&column != &collection.names() && !column.entries.empty()) add(column, collections.front());
    }
  }
  std::vector<std::string> words;
  for (const auto& [word, names] : by_word_) words.push_back(word);
  by_near_.resize(words.size());
  for (auto each = by_word_.begin(); const int32_t number : near_.add(std::move(words)))
    by_near_[number] = &each++->second;
}

void Cues::add(const Column& column, const Collection& main) {
  std::vector<std::string> words;
  const auto is_for_rows = [&](std::string_view word) {
    return language_.is_in("rows", language_.singular(word)) ||
           std::ranges::count(main.nouns, language_.singular(word)) > 0;
  };
  const auto add_all = [&](const auto& more) {
    for (const std::string_view word : more) {
      if (!is_for_rows(word)) words.push_back(key_of(word));
    }
  };
  for (const std::string_view word : split_on_blanks(column.name)) {
    if (word == column.name || !is_for_rows(word)) words.emplace_back(word);
    add_all(language_.synonyms_of(word));
  }
  words.push_back(column.name);
  std::erase(words.back(), ' ');
  add_all(language_.names_of_unit(key_of(column.unit)));
  for (const char* key : {"cues", "nouns"}) add_all(language_.items_of(column.meaning, key));
  for (const std::string& word : words) {
    if (word.size() < 2 || language_.is_in("small", word) || language_.is_in("common", word) ||
        word == language_.line("replies.per"))
      continue;
    for (Names* names : {&by_word_[word], &by_stem_[language_.stem(word)]}) {
      if (std::ranges::count(*names, column.name) == 0) names->push_back(column.name);
    }
  }
}

Cues::Names Cues::columns_for(const std::string& word) const {
  constexpr size_t kShortestSlip = 4;
  if (language_.is_in("common", word)) return {};
  Names names;
  if (const auto same = by_word_.find(word); same != by_word_.end()) {
    names = same->second;
  } else if (const auto alike = by_stem_.find(language_.stem(word)); alike != by_stem_.end()) {
    names = alike->second;
  }
  for (auto each = by_word_.lower_bound(word.substr(0, 1));
       each != by_word_.end() && each->first[0] == word[0]; ++each) {
    if (abbreviates(each->first, word, language_))
      names.insert(names.end(), each->second.begin(), each->second.end());
  }
  if (!names.empty() || word.size() < kShortestSlip || language_.is_known(word)) return names;
  const auto near = near_.find_near(word);
  return near.empty() ? Names() : *by_near_[near.front()];
}

Cues::Names Cues::columns_at(TextWords words) const {
  constexpr size_t kLongestPhrase = 3;
  Names names = columns_for(words.front().key);
  for (size_t length = 2; length <= std::min(words.size(), kLongestPhrase); ++length) {
    const TextWords phrase = words.first(length);
    if (std::ranges::all_of(phrase, [&](const TextWord& word) { return word.key.size() > 2; })) {
      std::string initials;
      for (const TextWord& word : phrase) initials += word.key.front();
      const auto brief = by_word_.find(initials);
      if (brief != by_word_.end() && runs_together(initials, phrase, language_))
        names.insert(names.end(), brief->second.begin(), brief->second.end());
    }
    if (const auto whole = by_word_.find(key_of(phrase)); whole != by_word_.end())
      names.insert(names.end(), whole->second.begin(), whole->second.end());
  }
  return names;
}

std::vector<std::string_view> Cues::columns_for(TextWords words) const {
  constexpr size_t kMostColumns = 4;
  Names columns;
  std::map<std::string_view, std::vector<size_t>> places;
  for (size_t place = 0; place < words.size(); ++place) {
    for (const std::string_view name :
         columns_at(words.subspan(place)) | std::views::take(16 * kMostColumns)) {
      if (places[name].empty()) columns.push_back(name);
      if (places[name].empty() || places[name].back() != place) places[name].push_back(place);
    }
  }
  // "Weekly rate" points to the daily rate too, but by fewer of the same words.
  std::erase_if(columns, [&](std::string_view name) {
    return std::ranges::any_of(places | std::views::values, [&](const std::vector<size_t>& others) {
      return others.size() > places.at(name).size() && std::ranges::includes(others, places.at(name));
    });
  });
  columns.resize(std::min(columns.size(), kMostColumns));
  return columns;
}

std::string_view Cues::column_for_all(TextWords words) const {
  const Names columns = columns_for(words);
  const auto points_there = [&](const TextWord& word) {
    return std::ranges::count(columns_for(word.key), columns[0]) > 0;
  };
  return columns.size() == 1 && std::ranges::all_of(words, points_there) ? columns[0] : std::string_view();
}

}  // namespace polymath::lookup
