#include "retrieval/passage_index.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <utility>

namespace polymath {
namespace {

/// A word is rare if at most one passage in so many holds it, or only one.
constexpr size_t kRareShare = 5;
constexpr size_t kMostRareWords = 24;

}  // namespace

void PassageIndex::add(int32_t passage, int32_t title, const SegmentedText& part) {
  const auto add_to = [&](std::vector<int32_t>& list) {
    if (list.empty() || list.back() != passage) list.push_back(passage);
  };
  add_to(by_title_[title]);
  for (const ByteRange word : part.words()) {
    if (part.is_keyword(word)) add_to(by_word_[part.folded(word)]);
  }
}

void PassageIndex::remove(int32_t passage, int32_t title, const SegmentedText& part) {
  std::erase(by_title_[title], passage);
  for (const ByteRange word : part.words()) {
    if (part.is_keyword(word)) std::erase(by_word_[part.folded(word)], passage);
  }
}

ItemList PassageIndex::with_title(int32_t title) const {
  const auto found = by_title_.find(title);
  return found != by_title_.end() ? found->second : ItemList();
}

std::vector<Term> PassageIndex::rare_words_of(const SegmentedText& turn, size_t passages) const {
  std::set<std::pair<size_t, std::string_view>> rarest;
  for (const ByteRange word : turn.words()) {
    const auto found = by_word_.find(turn.folded(word));
    const size_t holding = found != by_word_.end() ? found->second.size() : 0;
    if (holding > 0 && holding <= std::max<size_t>(1, passages / kRareShare))
      rarest.emplace(holding, found->first);
  }
  std::vector<Term> terms;
  for (const auto& [holding, word] : rarest | std::views::take(kMostRareWords))
    terms.push_back({ItemList(by_word_.find(word)->second), word_weight(holding, passages)});
  return terms;
}

int16_t PassageIndex::word_weight(size_t holding, size_t passages) {
  return static_cast<int16_t>(16 *
                              std::log(1 + static_cast<double>(passages) / static_cast<double>(holding)));
}

}  // namespace polymath
