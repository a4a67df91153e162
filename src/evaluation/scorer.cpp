#include "evaluation/scorer.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "common/lines.hpp"
#include "common/text.hpp"
#include "common/utf8.hpp"
#include "sharding/plan.hpp"

namespace polymath {
namespace {

constexpr int64_t kCommonWords = 100;

bool is_punctuation(std::string_view word) {
  for (size_t offset = 0; offset < word.size();) {
    if (u_isalnum(next_character(word, offset))) return false;
  }
  return true;
}

WordSet stop_words_of(const Lexicon& lexicon, const std::optional<Path>& list) {
  WordSet words;
  if (list) {
    LineReader reader(*list);
    while (const auto line = reader.next()) words.emplace(trim(*line));
  } else {
    for (const std::string& word : lexicon.words.words() | std::views::take(kCommonWords)) words.insert(word);
  }
  return words;
}

struct Variety {
  double distinct_percent = 0;
  double entropy = 0;  ///< in nats
};

Variety variety_of(const std::vector<Words>& answers, size_t order) {
  std::unordered_map<std::string, double> counts;
  double total = 0;
  for (const Words& answer : answers) {
    for (const std::string& ngram : ngrams_of(answer, order)) {
      ++counts[ngram];
      ++total;
    }
  }
  Variety variety;
  for (const auto& [ngram, count] : counts) {
    variety.distinct_percent += 100 / total;
    variety.entropy += count / total * std::log(total / count);
  }
  return variety;
}

}  // namespace

Scorer::Scorer(const Dataset& dataset, std::span<const int64_t> samples, const Lexicon& lexicon,
               const ScoringOptions& options)
    : oracle_(dataset.oracle()), training_entities_(lexicon.values) {
  const WordSet stop_words = stop_words_of(lexicon, options.stop_words);
  WordSet sayable;
  for (const auto batch : cut_into_batches(samples, 1024)) {
    const EncodedDialogue* last = nullptr;
    for (const Sample& sample : dataset.read(batch)) {
      gold_.push_back(gold_of(sample, stop_words));
      own_entities_.insert(gold_.back().entities.begin(), gold_.back().entities.end());
      const EncodedDialogue& dialogue = *sample.dialogue;
      if (std::exchange(last, &dialogue) == &dialogue) continue;
      for (const auto& cell : dialogue.cells) own_entities_.emplace(dialogue.spelling(cell.value));
      for (Word word = 0; options.vectors && word < dialogue.words(); ++word)
        sayable.emplace(dialogue.spelling(word));
    }
  }
  if (!options.vectors) return;
  sayable.insert(lexicon.words.words().begin(), lexicon.words.words().end());
  embeddings_.emplace(*options.vectors, sayable);
}

Scorer::Gold Scorer::gold_of(const Sample& sample, const WordSet& stop_words) {
  const EncodedDialogue& dialogue = *sample.dialogue;
  const auto& turn = dialogue.turns[sample.view.turn];
  Gold gold{.labelled = turn.labelled != 0, .tables = static_cast<int32_t>(dialogue.tables.size())};
  std::vector<bool> is_value(dialogue.words());
  // All of the dialogue's, since a value is gold even if the lookup that finds it comes later.
  for (const auto& cell : dialogue.cells) is_value[cell.value] = true;
  for (const auto& token : sample.response()) {
    gold.response.emplace_back(dialogue.spelling(token.word));
    if (!gold.labelled && is_value[token.word]) gold.entities.insert(gold.response.back());
  }
  for (const auto& entity : slice(dialogue.tokens, turn.entities))
    gold.entities.emplace(dialogue.spelling(entity.word));

  const auto add = [&](size_t source, Word word) {
    const std::string_view spelling = dialogue.spelling(word);
    if (!stop_words.contains(spelling) && !is_punctuation(spelling)) gold.sources[source].emplace(spelling);
  };
  for (const auto& fact : slice(dialogue.facts, sample.view.facts)) {
    add(0, dialogue.triples[fact.triple].head);
    add(0, dialogue.triples[fact.triple].tail);
  }
  for (const auto& text : slice(dialogue.texts, sample.view.text)) {
    for (const auto& token : slice(dialogue.tokens, text.tokens)) add(1, token.word);
  }
  for (const auto& field : slice(dialogue.fields, sample.view.fields)) {
    for (const auto& token : slice(dialogue.tokens, field.tokens)) add(2, token.word);
  }
  return gold;
}

EntityCounts Scorer::count_entities(const Words& answer, const Gold& gold) const {
  EntityCounts counts;
  for (const std::string& word : WordSet(answer.begin(), answer.end())) {
    if (gold.entities.contains(word)) {
      ++counts.found;
    } else if (own_entities_.contains(word) || training_entities_.id(word) != kUnknown) {
      if (gold.labelled || std::ranges::count(gold.response, word) == 0) ++counts.invented;
    }
  }
  counts.missed = std::ssize(gold.entities) - counts.found;
  return counts;
}

std::vector<Overlap> Scorer::overlaps(const std::vector<Words>& answers) const {
  std::vector<Overlap> each;
  each.reserve(gold_.size());
  for (size_t index = 0; index < gold_.size(); ++index) {
    each.push_back(
        Overlap::of(answers[index], gold_[index].response, count_entities(answers[index], gold_[index])));
  }
  return each;
}

Scores Scorer::score(const std::vector<Words>& answers) const {
  Scores scores{.oracle = oracle_};
  PaperScores& paper = scores.paper;
  const std::vector<Overlap> each = overlaps(answers);
  const auto samples = static_cast<double>(gold_.size());
  std::array<double, 3> embed{};
  for (size_t index = 0; index < gold_.size(); ++index) {
    const Gold& gold = gold_[index];
    const Words& answer = answers[index];
    scores.overlap += each[index];
    scores.by_tables[gold.tables] += each[index];
    scores.exact += answer == gold.response ? 1 : 0;
    for (const std::string& word : WordSet(answer.begin(), answer.end())) {
      for (size_t source = 0; source < gold.sources.size(); ++source) {
        if (gold.sources[source].contains(word)) paper.entity[source] += 1 / samples;
      }
    }
    if (!embeddings_) continue;
    std::ranges::transform(embed, embeddings_->score(answer, gold.response), embed.begin(),
                           [&](double sum, double cosine) { return sum + cosine / samples; });
  }
  if (embeddings_) paper.embed = embed;
  paper.rouge_l = scores.overlap.rouge();
  for (size_t order = 1; order <= kLongestNgram; ++order)
    paper.bleu[order - 1] = scores.overlap.bleu.score(order);
  paper.distinct = {variety_of(answers, 1).distinct_percent, variety_of(answers, 2).distinct_percent};
  paper.entropy = variety_of(answers, 4).entropy;
  return scores;
}

}  // namespace polymath
