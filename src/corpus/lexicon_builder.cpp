#include "corpus/lexicon_builder.hpp"

#include <fmt/core.h>

#include <set>

namespace polymath {
namespace {

// Each of these has a row of weights, or for a table a whole matrix.
constexpr int64_t kMostEntities = 100'000;
constexpr int64_t kMostLabels = 10'000;
constexpr int64_t kMostTables = 256;
constexpr int64_t kMostValues = 1'000'000;

bool is_first_time(std::vector<bool>& counted, int32_t item) {
  if (item >= std::ssize(counted)) counted.resize(item + 1);
  const bool is_first = !counted[item];
  counted[item] = true;
  return is_first;
}

}  // namespace

void LexiconBuilder::add(const EncodedDialogue& dialogue) {
  ++dialogues_;
  const auto count = [&](WordCounter& counter, Word word) {
    counter.add(dialogue.spelling(word), dialogues_);
  };
  const auto count_words = [&](Span tokens) {
    for (const auto& token : slice(dialogue.tokens, tokens)) count(words_, token.word);
  };
  for (const auto& turn : dialogue.turns) {
    count_words(turn.tokens);
    for (const auto& entity : slice(dialogue.tokens, turn.entities)) count(values_, entity.word);
  }
  for (const auto& text : dialogue.texts) count_words(text.tokens);
  for (const auto& field : dialogue.fields) {
    count(keys_, field.key);
    count_words(field.tokens);
  }
  for (const auto& triple : dialogue.triples) {
    count(entities_, triple.head);
    count(relations_, triple.relation);
    count(entities_, triple.tail);
  }
  for (const Word table : dialogue.tables) count(tables_, table);
  for (const auto& cell : dialogue.cells) {
    count(words_, cell.value);
    count(values_, cell.value);
    tags_.add(tag_of(dialogue, cell), dialogues_);
  }
  if (options_.tokenizer == TokenizerKind::kIcu) spacing_.observe(dialogue);
}

void LexiconBuilder::add_shared(const Picks& picks, const KnowledgeStore& store) {
  const auto count = [&](WordCounter& counter, Word word) { counter.add(store.spelling(word), dialogues_); };
  const auto count_words = [&](Word body, Span tokens) {
    for (const Span bytes : slice(store.tokens, tokens))
      words_.add(store.spelling(body).substr(bytes.begin, bytes.size()), dialogues_);
  };
  for (const auto& sample : picks.samples) {
    if (sample.text != Picks::kNone && is_first_time(counted_texts_, sample.text))
      count_words(store.texts[sample.text].body, store.texts[sample.text].tokens);
    if (sample.infobox == Picks::kNone) continue;
    const bool is_new = is_first_time(counted_infoboxes_, sample.infobox);
    for (const auto& field : slice(store.fields, store.infoboxes[sample.infobox].fields)) {
      count(keys_, field.key);
      if (is_new) count_words(field.value, field.tokens);
    }
  }
  for (const auto& fact : picks.facts) {
    const auto [head, relation, tail] = store.triples[fact.triple];
    count(relations_, relation);
    count(entities_, fact.copies_head != 0 ? tail : head);
    if (is_first_time(counted_triples_, fact.triple)) count(entities_, fact.copies_head != 0 ? head : tail);
  }
  std::set<std::pair<Word, Word>> columns;
  for (const auto& [row, cells] : picks.runs) {
    for (const auto& cell : slice(store.cells, cells))
      columns.emplace(store.tables[store.rows[row].table].name, cell.column);
  }
  for (const auto& [table, column] : columns)
    tags_.add(fmt::format("@{}.{}", store.spelling(table), store.spelling(column)), dialogues_);
  for (const auto& said : picks.said) count(values_, store.cells[said.cells.begin].value);
}

Lexicon LexiconBuilder::finish() {
  return {.tokenizer = options_.tokenizer,
          .words = words_.commonest(options_.vocabulary, options_.min_dialogues),
          .entities = entities_.commonest(kMostEntities, options_.min_dialogues),
          .relations = relations_.commonest(kMostLabels, options_.min_dialogues),
          .keys = keys_.commonest(kMostLabels, options_.min_dialogues),
          .tables = tables_.commonest(kMostTables, options_.min_dialogues),
          .tags = tags_.commonest(kMostLabels, options_.min_dialogues),
          .values = values_.commonest(kMostValues, 1),
          .spacing = spacing_};
}

}  // namespace polymath
