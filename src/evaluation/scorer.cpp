#include "evaluation/scorer.hpp"

#include <unicode/uchar.h>

#include <ranges>
#include <unordered_map>

#include "common/lines.hpp"
#include "common/text.hpp"
#include "common/utf8.hpp"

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

Variety variety_of(const std::vector<Prediction>& answers, size_t order) {
  std::unordered_map<std::string, double> counts;
  double total = 0;
  for (const Prediction& answer : answers) {
    for (const std::string& ngram : ngrams_of(answer.words, order)) {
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

std::vector<Prediction> predictions_of(const std::vector<std::string>& answers) {
  std::vector<Prediction> predictions;
  for (const std::string& line : answers) {
    const JsonDocument json(line, "an answer");
    Prediction& prediction = predictions.emplace_back(json.root().at("response").string());
    for (const Json& token : json.root().at("tokens").items()) prediction.words.push_back(token.string());
    prediction.truncated = json.root().find("truncated").has_value();
  }
  return predictions;
}

Scorer::Scorer(const Dataset& dataset, std::span<const int64_t> samples, const Lexicon& lexicon,
               const ScoringOptions& options)
    : oracle_(dataset.oracle()), training_entities_(lexicon.values) {
  const WordSet stop_words = stop_words_of(lexicon, options.stop_words);
  WordSet vector_words;  // all that an answer or a response can hold
  int32_t last = -1;
  const auto add_sample = [&](const EncodedDialogue& dialogue, const IndexEntry& entry, int64_t /*number*/) {
    if (std::exchange(last, entry.dialogue) != entry.dialogue) add_values(dialogue);
    const Sample sample = sample_of(dialogue, entry.index, dataset.shared());
    const Gold& gold = gold_.emplace_back(gold_of(sample, entry.tables, stop_words));
    own_entities_.insert(gold.entities.begin(), gold.entities.end());
    for (const auto& cell : sample.context.cells) own_entities_.emplace(sample.context.spelling(cell.value));
    if (!options.vectors) return;
    vector_words.insert(gold.response.words.begin(), gold.response.words.end());
    for (Word word = 0; word < sample.context.strings.size(); ++word)
      vector_words.emplace(sample.context.spelling(word));
  };
  dataset.for_each(samples, add_sample);
  if (!options.vectors) return;
  vector_words.insert(lexicon.words.words().begin(), lexicon.words.words().end());
  embeddings_.emplace(*options.vectors, vector_words);
}

void Scorer::add_values(const EncodedDialogue& dialogue) {
  for (const auto& cell : dialogue.knowledge.cells)
    own_entities_.emplace(dialogue.knowledge.strings[cell.value]);
  for (const auto& turn : dialogue.turns) {
    for (const auto& token : slice(dialogue.tokens, turn.tokens)) {
      if (token.is_value != 0) own_entities_.emplace(dialogue.spelling(turn, token));
    }
  }
}

Scorer::Gold Scorer::gold_of(const Sample& sample, int32_t tables, const WordSet& stop_words) {
  const auto& [context, response] = sample;
  Gold gold{.response = {response.text}, .labelled = response.labelled, .tables = tables};
  for (const auto& token : response.tokens) gold.response.words.push_back(token.text);
  for (const auto& entity : response.entities) gold.entities.insert(entity.text);

  const auto add = [&](size_t source, Word word) {
    const std::string_view spelling = sample.context.spelling(word);
    if (!stop_words.contains(spelling) && !is_punctuation(spelling)) gold.sources[source].emplace(spelling);
  };
  for (const auto& triple : context.triples) {
    add(0, triple.head);
    add(0, triple.tail);
  }
  for (const auto& passage : context.passages) {
    for (const auto& token : context.tokens_of(passage.text)) add(1, token.word);
  }
  for (const auto& field : context.fields) {
    for (const auto& token : context.tokens_of(field.text)) add(2, token.word);
  }
  return gold;
}

EntityCounts Scorer::count_entities(const Words& answer, const Gold& gold) const {
  EntityCounts counts;
  for (const std::string& word : WordSet(answer.begin(), answer.end())) {
    if (gold.entities.contains(word)) {
      ++counts.found;
    } else if (own_entities_.contains(word) || training_entities_.id(word) != kUnknown) {
      if (gold.labelled || std::ranges::count(gold.response.words, word) == 0) ++counts.invented;
    }
  }
  counts.missed = std::ssize(gold.entities) - counts.found;
  return counts;
}

std::vector<Overlap> Scorer::overlaps(const std::vector<Prediction>& answers) const {
  std::vector<Overlap> each;
  each.reserve(gold_.size());
  for (size_t index = 0; index < gold_.size(); ++index) {
    const Words& answer = answers[index].words;
    each.push_back(Overlap::of(answer, gold_[index].response.words, count_entities(answer, gold_[index])));
  }
  return each;
}

Scores Scorer::score(const std::vector<Prediction>& answers) const {
  Scores scores{.oracle = oracle_};
  PaperScores& paper = scores.paper;
  const std::vector<Overlap> each = overlaps(answers);
  const auto samples = static_cast<double>(gold_.size());
  std::array<double, 3> embed{};
  for (size_t index = 0; index < gold_.size(); ++index) {
    const Gold& gold = gold_[index];
    const Words& answer = answers[index].words;
    scores.overlap += each[index];
    scores.by_tables[gold.tables] += each[index];
    scores.truncated += answers[index].truncated ? 1 : 0;
    scores.exact += answers[index].text == gold.response.text ? 1 : 0;
    for (const std::string& word : WordSet(answer.begin(), answer.end())) {
      for (size_t source = 0; source < gold.sources.size(); ++source) {
        if (gold.sources[source].contains(word)) paper.entity[source] += 1 / samples;
      }
    }
    if (!embeddings_) continue;
    std::ranges::transform(embed, embeddings_->score(answer, gold.response.words), embed.begin(),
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
