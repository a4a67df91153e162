#include "corpus/lexicon_builder.hpp"

namespace polymath {
namespace {

// Each of these has a row of weights, or for a table a whole matrix.
constexpr int64_t kMostEntities = 100'000;
constexpr int64_t kMostLabels = 10'000;
constexpr int64_t kMostTables = 256;
constexpr int64_t kMostValues = 1'000'000;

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
