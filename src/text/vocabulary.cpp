#include "text/vocabulary.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>

namespace polymath {

struct Vocabulary::Index {
  std::vector<std::string> words;
  boost::unordered_flat_map<std::string_view, int32_t> ids;
};

Vocabulary::Vocabulary(std::vector<std::string> words) {
  auto index = std::make_shared<Index>();
  index->words = std::move(words);
  int32_t id = kSpecialWords;
  for (const std::string& word : index->words) index->ids.emplace(word, id++);
  index_ = std::move(index);
}

int32_t Vocabulary::id(std::string_view word) const {
  const auto entry = index_->ids.find(word);
  return entry != index_->ids.end() ? entry->second : kUnknown;
}

std::string_view Vocabulary::spelling(int32_t id) const {
  constexpr std::array<std::string_view, kSpecialWords> kSpellings = {"<pad>", "<unk>", "<s>", "</s>"};
  return id < kSpecialWords ? kSpellings[id] : index_->words[id - kSpecialWords];
}

const std::vector<std::string>& Vocabulary::words() const { return index_->words; }

}  // namespace polymath
