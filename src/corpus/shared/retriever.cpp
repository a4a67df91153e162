#include "corpus/shared/retriever.hpp"

#include <cmath>

#include "corpus/retrieval.hpp"

namespace polymath {
namespace {

/// What each name gets before any gets more, so that a hub leaves room for the names said before it.
constexpr size_t kFirstFacts = kMostFacts / 4;

/// A word is rare if at most one passage in so many holds it, or only one.
constexpr size_t kRareShare = 5;
constexpr size_t kMostWords = 24;
/// More than all words together.
constexpr int16_t kTitleWeight = 16'384;

int16_t word_weight(size_t holding, size_t passages) {
  return static_cast<int16_t>(16 *
                              std::log(1 + static_cast<double>(passages) / static_cast<double>(holding)));
}

std::vector<Clue> rare_words_of(const CutText& turn, const WordIndex& index, size_t passages) {
  std::vector<std::pair<size_t, int32_t>> rarest;
  for (const auto [begin, end] : turn.words()) {
    const auto word = index.find(turn.folded().substr(begin, end - begin));
    if (!word) continue;
    const size_t holding = index.postings().of(*word).size();
    if (holding <= std::max<size_t>(1, passages / kRareShare)) rarest.emplace_back(holding, *word);
  }
  std::ranges::sort(rarest);
  rarest.erase(std::ranges::unique(rarest).begin(), rarest.end());
  rarest.resize(std::min(rarest.size(), kMostWords));
  std::vector<Clue> clues;
  clues.reserve(rarest.size());
  for (const auto& [holding, word] : rarest)
    clues.push_back(index.postings().clue(word, word_weight(holding, passages)));
  return clues;
}

}  // namespace

// A triple has two ends, so that many names are enough to fill the budget.
SharedRetriever::SharedRetriever(const KnowledgeIndex& index)
    : index_(index), rows_(index), entities_(2 * kMostFacts) {}

void SharedRetriever::hear(const CutText& turn, Speaker speaker) {
  const std::vector<Mention> mentions = index_.mentions_in(turn);
  std::optional<int32_t> title;
  for (const auto& [name, piece] : mentions) {
    said_.insert(name);
    if (!index_.triples_of(name).empty()) entities_.add(name);
    if (!index_.texts_by_title().of(name).empty()) title = name;
    if (!index_.infoboxes_of(name).empty()) infobox_ = index_.infoboxes_of(name).back();
  }
  // An answer is full of the words of the passage that it came from, which are no news.
  if (title || speaker != Speaker::kSystem) follow_texts(turn, title);
  rows_.hear(turn, mentions, speaker);
}

void SharedRetriever::follow_texts(const CutText& turn, std::optional<int32_t> title) {
  const auto& texts = index_.store().texts;
  const auto title_of = [&](int32_t text) { return index_.name_of(texts[text].title); };
  std::vector<Clue> clues = rare_words_of(turn, index_.texts_by_word(), texts.size());
  if (title) clues.push_back(index_.texts_by_title().clue(*title, kTitleWeight));
  if (text_ != Picks::kNone) {
    // It takes two of the rarest words to lead away from a text that was named, and one from any other.
    const int weight = word_weight(1, texts.size()) * (text_was_named_ ? 3 : 1) / 2;
    clues.push_back(index_.texts_by_title().clue(title_of(text_), static_cast<int16_t>(weight)));
    clues.push_back({Span{text_, text_ + 1}, 1});
  }
  for (const int32_t best : best_items(clues, count_of(texts), 1)) {
    text_was_named_ = title || (text_was_named_ && title_of(best) == title_of(text_));
    text_ = best;
  }
}

void SharedRetriever::add_facts(std::vector<EncodedDialogue::Fact>& facts) const {
  boost::unordered_flat_set<int32_t> taken;
  for (const size_t share : {kFirstFacts, size_t{kMostFacts}}) {
    for (const int32_t name : entities_.items()) {
      const size_t enough = std::min<size_t>(taken.size() + share, kMostFacts);
      for (const int32_t triple : index_.triples_of(name)) {
        if (taken.size() == enough) break;
        if (taken.insert(triple).second)
          facts.push_back(
              {triple, said_.contains(index_.name_of(index_.store().triples[triple].head)) ? 0 : 1});
      }
    }
  }
}

void SharedRetriever::pick(Picks& picks) const {
  const int32_t first_fact = count_of(picks.facts);
  const int32_t first_run = count_of(picks.runs);
  add_facts(picks.facts);
  rows_.pick(picks.runs);
  picks.samples.push_back(
      {{first_fact, count_of(picks.facts)}, {first_run, count_of(picks.runs)}, text_, infobox_});
}

}  // namespace polymath
