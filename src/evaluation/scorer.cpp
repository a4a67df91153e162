#include "evaluation/scorer.hpp"

#include <ranges>
#include <unordered_map>

#include "common/lines.hpp"
#include "common/text.hpp"

namespace polymath {
namespace {

constexpr int64_t kCommonWords = 100;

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
    : dataset_(dataset),
      samples_(samples.begin(), samples.end()),
      stop_words_(stop_words_of(lexicon, options.stop_words)),
      entities_(lexicon.values.words().begin(), lexicon.values.words().end()) {
  WordSet vector_words;  // all that an answer or a response can hold
  int32_t last = -1;
  dataset.for_each(samples,
                   [&](const EncodedDialogue& dialogue, const IndexEntry& entry, int64_t /*number*/) {
                     if (std::exchange(last, entry.dialogue) != entry.dialogue) add_values(dialogue);
                     const auto [context, response] = sample_of(dialogue, entry.index, dataset.shared());
                     for (const auto& entity : response.entities) entities_.insert(entity.text);
                     for (const auto& cell : context.cells) entities_.emplace(context.spelling(cell.value));
                     if (!options.vectors) return;
                     const auto& turn = dialogue.turns[dialogue.retrievals[entry.index].turn];
                     for (const auto& token : slice(dialogue.tokens, turn.tokens))
                       vector_words.emplace(dialogue.written(turn, token));
                     for (Word word = 0; word < context.strings.size(); ++word)
                       vector_words.emplace(context.spelling(word));
                   });
  if (!options.vectors) return;
  vector_words.insert(lexicon.words.words().begin(), lexicon.words.words().end());
  embeddings_.emplace(*options.vectors, vector_words);
}

void Scorer::add_values(const EncodedDialogue& dialogue) {
  for (const auto& cell : dialogue.knowledge.cells) entities_.emplace(dialogue.knowledge.strings[cell.value]);
  for (const auto& turn : dialogue.turns) {
    for (const auto& token : slice(dialogue.tokens, turn.tokens)) {
      if (token.is_value != 0) entities_.emplace(dialogue.spelling(turn, token));
    }
  }
}

Scorer::Comparison Scorer::compare(const Prediction& answer, const EncodedDialogue& dialogue, int32_t turn,
                                   Evidence& evidence) const {
  const EncodedDialogue::Turn& gold = dialogue.turns[turn];
  Prediction response{std::string(dialogue.strings[gold.text])};
  std::vector<std::string_view> spellings;
  WordSet gold_words, gold_entities;  // as keys
  for (const auto& token : slice(dialogue.tokens, gold.tokens)) {
    response.words.emplace_back(dialogue.written(gold, token));
    const std::string key = value_key(spellings.emplace_back(dialogue.spelling(gold, token)));
    gold_words.insert(key);
    if (gold.labelled == 0 && token.is_value != 0) gold_entities.insert(key);
  }
  for (const StringId entity : slice(dialogue.entities, gold.entities))
    gold_entities.insert(value_key(dialogue.strings[entity]));

  const auto is_entity = [&](std::string_view word) { return entities_.contains(word); };
  const std::vector<std::string_view> words(answer.words.begin(), answer.words.end());
  const Facts said = facts_in(answer.text, words, evidence, is_entity);
  const Facts wanted = facts_in(response.text, spellings, evidence, is_entity);

  WordSet found, wrong;
  for (const std::string_view word : words) {
    const std::string key = value_key(word);
    if (gold_entities.contains(key)) {
      found.insert(key);
    } else if (is_entity(word) && (gold.labelled != 0 || !gold_words.contains(key))) {
      wrong.insert(key);
    }
  }
  const int64_t invented = std::ranges::count_if(said, [&](const auto& fact) {
    return !is_entity(fact.second) && !wanted.contains(fact.first) && !evidence.supports(fact.second);
  });
  // With a corpus's own labels, the plain score stays as the literature counts it.
  const int64_t counted = gold.labelled != 0 ? 0 : invented;
  Overlap overlap = Overlap::of(
      answer.words, response.words,
      {std::ssize(found), std::ssize(gold_entities) - std::ssize(found), std::ssize(wrong) + counted});
  overlap.strict_entities.invented += invented - counted;
  return {std::move(response), overlap, count_facts(said, wanted, evidence)};
}

void Scorer::compare_each(const std::vector<Prediction>& answers, const auto& visit) const {
  size_t index = 0;
  dataset_.for_each(samples_,
                    [&](const EncodedDialogue& dialogue, const IndexEntry& entry, int64_t /*number*/) {
                      const auto& retrieval = dialogue.retrievals[entry.index];
                      Evidence evidence(dialogue, dataset_.shared());
                      evidence.select(retrieval);
                      const Prediction& answer = answers[index++];
                      visit(answer, dialogue, entry, compare(answer, dialogue, retrieval.turn, evidence));
                    });
}

std::array<int64_t, 3> Scorer::words_from_knowledge(const Words& answer, const Context& context) const {
  std::array<std::set<std::string_view>, 3> sources;
  for (const auto& triple : context.triples)
    sources[0].insert({context.spelling(triple.head), context.spelling(triple.tail)});
  for (const auto& passage : context.passages) {
    for (const auto& token : context.tokens_of(passage.text)) sources[1].insert(context.spelling(token.word));
  }
  for (const auto& field : context.fields) {
    for (const auto& token : context.tokens_of(field.text)) sources[2].insert(context.spelling(token.word));
  }
  std::array<int64_t, 3> counts{};
  for (const std::string& word : WordSet(answer.begin(), answer.end())) {
    if (stop_words_.contains(word) || is_punctuation(word)) continue;
    for (size_t source = 0; source < sources.size(); ++source)
      counts[source] += sources[source].contains(word) ? 1 : 0;
  }
  return counts;
}

std::vector<Overlap> Scorer::overlaps(const std::vector<Prediction>& answers) const {
  std::vector<Overlap> each;
  compare_each(answers, [&](const auto& /*answer*/, const auto& /*dialogue*/, const auto& /*entry*/,
                            const Comparison& comparison) { each.push_back(comparison.overlap); });
  return each;
}

Scores Scorer::score(const std::vector<Prediction>& answers) const {
  Scores scores{.oracle = dataset_.oracle()};
  PaperScores& paper = scores.paper;
  const auto samples = static_cast<double>(samples_.size());
  std::array<double, 3> embed{};
  compare_each(answers, [&](const Prediction& answer, const EncodedDialogue& dialogue,
                            const IndexEntry& entry, const Comparison& comparison) {
    scores.overlap += comparison.overlap;
    scores.by_tables[entry.tables] += comparison.overlap;
    scores.facts += comparison.facts;
    scores.truncated += answer.truncated ? 1 : 0;
    scores.exact += answer.text == comparison.response.text ? 1 : 0;
    const auto add_mean = [&](double sum, auto each) { return sum + static_cast<double>(each) / samples; };
    std::ranges::transform(
        paper.entity,
        words_from_knowledge(answer.words, context_of(dialogue, entry.index, dataset_.shared())),
        paper.entity.begin(), add_mean);
    if (embeddings_)
      std::ranges::transform(embed, embeddings_->score(answer.words, comparison.response.words),
                             embed.begin(), add_mean);
  });
  if (embeddings_) paper.embed = embed;
  paper.rouge_l = scores.overlap.rouge();
  for (size_t order = 1; order <= kLongestNgram; ++order)
    paper.bleu[order - 1] = scores.overlap.bleu.score(order);
  paper.distinct = {variety_of(answers, 1).distinct_percent, variety_of(answers, 2).distinct_percent};
  paper.entropy = variety_of(answers, 4).entropy;
  return scores;
}

}  // namespace polymath
