#include "models/mske/sources.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "corpus/retrieval.hpp"
#include "models/pretraining.hpp"
#include "ops/rows.hpp"

namespace polymath::mske {
namespace {

int64_t id_of(const Vocabulary& vocabulary, const Sample& sample, Word word) {
  return vocabulary.id(sample.dialogue->spelling(word));
}

/// Equation 2.
class TripleSource final : public Source {
 public:
  explicit TripleSource(const SourceContext& context)
      : context_(context),
        entities_(context.parameters, "entity", context.lexicon.entities.size(), context.recipe.entity),
        relations_(context.parameters, "relation", context.lexicon.relations.size(), context.recipe.entity) {}

  int64_t width() const override { return 3 * context_.recipe.entity; }
  int64_t most_entries() const override { return kMostFacts; }

  std::vector<Entry> list(const Sample& sample) const override {
    const Lexicon& lexicon = context_.lexicon;
    std::vector<Entry> entries;
    for (const auto& fact : slice(sample.dialogue->facts, sample.view.facts)) {
      const auto [head, relation, tail] = sample.dialogue->triples[fact.triple];
      entries.push_back({sample.dialogue->copied_end(fact),
                         {Origin::kTriple, fact.triple},
                         {id_of(lexicon.entities, sample, head), id_of(lexicon.relations, sample, relation),
                          id_of(lexicon.entities, sample, tail)}});
    }
    return entries;
  }

  Tensor encode(const Entries& entries, const Dropout& /*dropout*/) const override {
    return at::cat(
        {entities_(entries.features[0]), relations_(entries.features[1]), entities_(entries.features[2])}, 1);
  }

  void pretrain(const Dataset& train, std::span<const int64_t> samples, uint64_t seed) override {
    if (context_.recipe.transe_epochs == 0) return;
    const HostCopy entities(entities_);
    const HostCopy relations(relations_);
    train_transe(collect_triples(train, samples, context_.lexicon),
                 {entities.values(), context_.recipe.entity}, {relations.values(), context_.recipe.entity},
                 context_.recipe.transe_epochs, seed);
    entities.write_back();
    relations.write_back();
  }

 private:
  SourceContext context_;
  Embedding entities_;
  Embedding relations_;
};

/// Equation 3.
class TextSource final : public Source {
 public:
  explicit TextSource(const SourceContext& context)
      : context_(context),
        positions_(sinusoids(context.recipe.text_words, context.recipe.word)),
        encoder_(context.parameters, "text_encoder", context.recipe.word, context.recipe.heads, 2) {}

  int64_t width() const override { return context_.recipe.word; }
  int64_t most_entries() const override { return context_.recipe.text_words; }

  std::vector<Entry> list(const Sample& sample) const override {
    std::vector<Entry> entries;
    if (sample.view.text.empty()) return entries;
    const int32_t text = sample.view.text.begin;
    const auto tokens = slice(sample.dialogue->tokens, sample.dialogue->texts[text].tokens);
    for (const auto& token : tokens | std::views::take(context_.recipe.text_words)) {
      entries.push_back({token.word,
                         {Origin::kText, text},
                         {id_of(context_.lexicon.words, sample, token.word), std::ssize(entries)}});
    }
    return entries;
  }

  Tensor encode(const Entries& entries, const Dropout& dropout) const override {
    const Tensor passage = positions_.index_select(0, entries.features[1].tensor())
                               .add(context_.words(entries.features[0]), std::sqrt(width()));
    return encoder_(passage, entries.spans, entries.row_keys, dropout.at("text"));
  }

 private:
  SourceContext context_;
  Tensor positions_;
  Transformer encoder_;
};

/// Equations 4 and 5.
class InfoboxSource final : public Source {
 public:
  explicit InfoboxSource(const SourceContext& context)
      : context_(context),
        keys_(context.parameters, "key", context.lexicon.keys.size(), context.recipe.word),
        field_positions_(context.parameters, "field_position", kPositions, context.recipe.position),
        word_positions_(context.parameters, "word_position", kPositions, context.recipe.position),
        in_(context.parameters, "infobox_in", 2 * (context.recipe.word + context.recipe.position),
            context.recipe.word, Bias::kNo, kInputGain),
        encoder_(context.parameters, "infobox_encoder", context.recipe.word, context.recipe.heads, 2) {}

  int64_t width() const override { return context_.recipe.word; }
  int64_t most_entries() const override { return context_.recipe.infobox_words; }

  std::vector<Entry> list(const Sample& sample) const override {
    std::vector<Entry> entries;
    for (int32_t index = sample.view.fields.begin; index < sample.view.fields.end; ++index) {
      const auto& field = sample.dialogue->fields[index];
      const int64_t key = id_of(context_.lexicon.keys, sample, field.key);
      const int64_t place = std::min<int64_t>(index - sample.view.fields.begin, kPositions - 1);
      int64_t offset = 0;
      for (const auto& token : slice(sample.dialogue->tokens, field.tokens)) {
        if (std::ssize(entries) == context_.recipe.infobox_words) return entries;
        entries.push_back({token.word,
                           {Origin::kField, index},
                           {key, id_of(context_.lexicon.words, sample, token.word), place,
                            std::min(offset++, kPositions - 1)}});
      }
    }
    return entries;
  }

  Tensor encode(const Entries& entries, const Dropout& dropout) const override {
    const auto& [key, word, place, offset] = entries.features;
    const Tensor pairs =
        at::cat({keys_(key), context_.words(word), field_positions_(place), word_positions_(offset)}, 1);
    return encoder_(in_(pairs), entries.spans, entries.row_keys, dropout.at("infobox"));
  }

 private:
  static constexpr int64_t kPositions = 128;
  // Embeddings start at 0.1. Left so small, the keys drown in what the transformer adds to every entry, and
  // for many epochs the model cannot tell one field from another.
  static constexpr double kInputGain = 15;

  SourceContext context_;
  Embedding keys_;
  Embedding field_positions_;
  Embedding word_positions_;
  Linear in_;
  Transformer encoder_;
};

}  // namespace

DialogueEncoder::DialogueEncoder(const SourceContext& context)
    : context_(context),
      ahead_(context.parameters, "dialogue_gru", "_l0", context.recipe.word, context.recipe.hidden),
      back_(context.parameters, "dialogue_gru", "_l0_reverse", context.recipe.word, context.recipe.hidden),
      out_(context.parameters, "dialogue_out", 2 * context.recipe.hidden, context.recipe.hidden, Bias::kNo) {}

std::vector<Entry> DialogueEncoder::list(const Sample& sample) const {
  std::vector<Entry> entries;
  const auto room = [&] { return context_.recipe.history_words - std::ssize(entries); };
  for (int32_t turn = sample.view.turn - 1; turn >= 0 && room() > 0; --turn) {
    const auto tokens = slice(sample.dialogue->tokens, sample.dialogue->turns[turn].tokens);
    for (const auto& token : tokens | std::views::reverse | std::views::take(room())) {
      entries.push_back(
          {token.word, {Origin::kTurn, turn}, {id_of(context_.lexicon.words, sample, token.word)}});
    }
    if (room() > 0) entries.push_back({Entry::kTurnMark, {Origin::kTurn, turn}, {kBegin}});
  }
  std::ranges::reverse(entries);
  return entries;
}

DialogueEncoder::Encoded DialogueEncoder::encode(const Entries& entries) const {
  const Timeline forward(entries.spans);
  const Timeline backward(entries.spans, Timeline::kBackward);
  const Tensor words = context_.words(entries.features[0]);
  const Tensor ahead = ahead_.run(words, forward);
  const Tensor back = back_.run(words, backward);
  const Tensor ends =
      at::cat({ops::take_rows(ahead, forward.last_rows), ops::take_rows(back, backward.last_rows)}, 1);
  return {out_(at::cat({ahead, back}, 1)).tanh(), out_(ends).tanh()};
}

std::vector<std::unique_ptr<Source>> make_sources(const SourceContext& context) {
  std::vector<std::unique_ptr<Source>> sources;
  if (context.recipe.triples) sources.push_back(std::make_unique<TripleSource>(context));
  if (context.recipe.texts) sources.push_back(std::make_unique<TextSource>(context));
  if (context.recipe.infoboxes) sources.push_back(std::make_unique<InfoboxSource>(context));
  return sources;
}

}  // namespace polymath::mske
