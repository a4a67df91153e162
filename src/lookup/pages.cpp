#include "lookup/pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/text.hpp"

namespace polymath::lookup {

Pages::Pages(const Catalogue& catalogue) : catalogue_(catalogue) {
  const KnowledgeStore& store = catalogue.store();
  const auto add = [](std::vector<int32_t>& list, int32_t sentence) {
    if (list.empty() || list.back() != sentence) list.push_back(sentence);
  };
  const auto is_a_thing = [&](int32_t value) {
    return catalogue.is_held(
        value, [](const Catalogue::Holder& each) { return each.collection->kind != Hit::kPassages; });
  };
  for (int32_t passage = 0; passage < count_of(store.passages); ++passage) {
    const auto& [title, section, text, tokens] = store.passages[passage];
    const Match thing = catalogue.values().match(words_in(store.strings[title]), is_a_thing);
    for (ByteRange bytes : sentences_in(store.strings[text])) {
      const std::string_view whole = slice(store.strings[text], bytes);
      if (whole == store.strings[section] || whole == store.strings[title]) continue;
      bytes.begin += whole.starts_with("- ") || whole.starts_with("* ") ? 2 : 0;
      const int32_t number = size();
      sentences_.push_back({passage, bytes});
      if (thing.values.empty() || thing.is_partial) general_.push_back(number);
      for (const StringId heading : {title, section})
        add(by_heading_[key_of(store.strings[heading])], number);
      for (const TextWord& word : words_in(in_context(number))) add(by_word_[word.key], number);
    }
  }
}

std::string_view Pages::text_of(int32_t sentence) const {
  const KnowledgeStore& store = catalogue_.store();
  return slice(store.strings[store.passages[passage_of(sentence)].text], sentences_[sentence].bytes);
}

std::string_view Pages::title_of(int32_t sentence) const {
  const KnowledgeStore& store = catalogue_.store();
  return store.strings[store.passages[passage_of(sentence)].title];
}

std::string_view Pages::heading_of(int32_t sentence) const {
  const KnowledgeStore& store = catalogue_.store();
  const std::string_view section = store.strings[store.passages[passage_of(sentence)].section];
  return section.empty() ? title_of(sentence) : section;
}

std::string Pages::in_context(int32_t sentence) const {
  if (heading_of(sentence) == title_of(sentence))
    return fmt::format("{}: {}", title_of(sentence), text_of(sentence));
  return fmt::format("{}. {}: {}", title_of(sentence), heading_of(sentence), text_of(sentence));
}

std::vector<int32_t> Pages::titled(std::string_view name) const {
  const Match title = catalogue_.values().match(words_in(name), [&](int32_t value) {
    return catalogue_.is_held(
        value, [](const Catalogue::Holder& each) { return each.collection->kind == Hit::kPassages; });
  });
  const bool is_one_title = title.values.size() == 1 && !title.is_partial;
  const auto found =
      by_heading_.find(is_one_title ? std::string(catalogue_.values().key(title.values[0])) : key_of(name));
  return found != by_heading_.end() && !found->first.empty() ? found->second : std::vector<int32_t>();
}

std::vector<int32_t> Pages::sharing_rare_words(std::string_view text, std::span<const int32_t> among,
                                               size_t most) const {
  constexpr size_t kMostSentences = 5;
  std::map<int32_t, double> scores;
  for (const TextWord& word : words_in(text)) {
    const auto found = by_word_.find(word.key);
    if (found == by_word_.end() || found->second.size() > kMostSentences) continue;
    for (const int32_t sentence : found->second) {
      if (std::ranges::binary_search(among, sentence))
        scores[sentence] += 1.0 / static_cast<double>(found->second.size());
    }
  }
  std::vector<int32_t> sentences;
  sentences.reserve(scores.size());
  for (const auto& [sentence, score] : scores) sentences.push_back(sentence);
  std::ranges::stable_sort(sentences, std::greater(), [&](int32_t sentence) { return scores[sentence]; });
  sentences.resize(std::min(most, sentences.size()));
  return sentences;
}

std::vector<int32_t> Pages::about(std::string_view name) const {
  std::vector<int32_t> sentences = titled(name);
  const std::vector<TextWord> words = words_in(name);
  const auto holding = [&](const TextWord& word) {
    const auto found = by_word_.find(word.key);
    return found != by_word_.end() ? std::span(found->second) : std::span<const int32_t>();
  };
  if (words.empty()) return sentences;
  const std::string key = " " + key_of(words) + " ";
  for (const int32_t sentence : holding(*std::ranges::min_element(
           words, {}, [&](const TextWord& word) { return holding(word).size(); }))) {
    if ((" " + key_of(in_context(sentence)) + " ").find(key) != std::string::npos)
      sentences.push_back(sentence);
  }
  sort_distinct(sentences);
  return sentences;
}

}  // namespace polymath::lookup
