#include "models/mske/sources.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "models/pretraining.hpp"
#include "ops/rows.hpp"
#include "retrieval/hit.hpp"

namespace polymath::mske {
namespace {

int64_t id_of(const Vocabulary& vocabulary, const Context& context, Word word) {
  return vocabulary.id(context.spelling(word));
}

/// Equation 2.
class TripleSource final : public Source {
 public:
  explicit TripleSource(const SourceEnvironment& environment)
      : environment_(environment),
        entities_(environment.parameters, "entity", environment.lexicon.entities.size(),
                  environment.config.entity),
        relations_(environment.parameters, "relation", environment.lexicon.relations.size(),
                   environment.config.entity) {}

  int64_t width() const override { return 3 * environment_.config.entity; }
  int64_t most_entries() const override { return kMostTriples; }

  std::vector<Entry> list(const Context& context) const override {
    const Lexicon& lexicon = environment_.lexicon;
    std::vector<Entry> entries;
    for (const Context::Triple& triple : context.triples) {
      entries.push_back(
          {triple.copied_end(),
           {Origin::kTriple, count_of(entries)},
           {id_of(lexicon.entities, context, triple.head), id_of(lexicon.relations, context, triple.relation),
            id_of(lexicon.entities, context, triple.tail)}});
    }
    return entries;
  }

  Tensor encode(const Entries& entries, const Dropout& /*dropout*/) const override {
    return at::cat(
        {entities_(entries.features[0]), relations_(entries.features[1]), entities_(entries.features[2])}, 1);
  }

  void pretrain(const Dataset& train, std::span<const int64_t> samples, uint64_t seed) override {
    if (environment_.config.transe_epochs == 0) return;
    const HostCopy entities(entities_);
    const HostCopy relations(relations_);
    train_transe(collect_triples(train, samples, environment_.lexicon),
                 {entities.values(), environment_.config.entity},
                 {relations.values(), environment_.config.entity}, environment_.config.transe_epochs, seed);
    entities.write_back();
    relations.write_back();
  }

 private:
  SourceEnvironment environment_;
  Embedding entities_;
  Embedding relations_;
};

/// Equation 3.
class TextSource final : public Source {
 public:
  explicit TextSource(const SourceEnvironment& environment)
      : environment_(environment),
        positions_(sinusoids(environment.config.text_words, environment.config.word)),
        encoder_(environment.parameters, "text_encoder", environment.config.word, environment.config.heads,
                 2) {}

  int64_t width() const override { return environment_.config.word; }
  int64_t most_entries() const override { return environment_.config.text_words; }

  std::vector<Entry> list(const Context& context) const override {
    std::vector<Entry> entries;
    // The paper has one text, so the passages are read as one.
    for (int32_t passage = 0; passage < count_of(context.passages); ++passage) {
      for (const auto& token : context.tokens_of(context.passages[passage].text) |
                                   std::views::take(environment_.config.text_words - std::ssize(entries)))
        entries.push_back({token.word,
                           {Origin::kPassage, passage},
                           {id_of(environment_.lexicon.words, context, token.word), std::ssize(entries)}});
    }
    return entries;
  }

  Tensor encode(const Entries& entries, const Dropout& dropout) const override {
    const Tensor passage = positions_.index_select(0, entries.features[1].tensor())
                               .add(environment_.words(entries.features[0]), std::sqrt(width()));
    return encoder_(passage, entries.spans, entries.row_keys, dropout.at("text"));
  }

 private:
  SourceEnvironment environment_;
  Tensor positions_;
  Transformer encoder_;
};

/// Equations 4 and 5.
class InfoboxSource final : public Source {
 public:
  explicit InfoboxSource(const SourceEnvironment& environment)
      : environment_(environment),
        keys_(environment.parameters, "key", environment.lexicon.keys.size(), environment.config.word),
        field_positions_(environment.parameters, "field_position", kPositions, environment.config.position),
        word_positions_(environment.parameters, "word_position", kPositions, environment.config.position),
        in_(environment.parameters, "infobox_in", 2 * (environment.config.word + environment.config.position),
            environment.config.word, Bias::kNo, kInputGain),
        encoder_(environment.parameters, "infobox_encoder", environment.config.word, environment.config.heads,
                 2) {}

  int64_t width() const override { return environment_.config.word; }
  int64_t most_entries() const override { return environment_.config.infobox_words; }

  std::vector<Entry> list(const Context& context) const override {
    std::vector<Entry> entries;
    for (int32_t index = 0; index < count_of(context.fields); ++index) {
      const Context::Field& field = context.fields[index];
      const int64_t key = id_of(environment_.lexicon.keys, context, field.key);
      const int64_t place = std::min<int64_t>(index, kPositions - 1);
      int64_t offset = 0;
      for (const auto& token : context.tokens_of(field.text)) {
        if (std::ssize(entries) == environment_.config.infobox_words) return entries;
        entries.push_back({token.word,
                           {Origin::kField, index},
                           {key, id_of(environment_.lexicon.words, context, token.word), place,
                            std::min(offset++, kPositions - 1)}});
      }
    }
    return entries;
  }

  Tensor encode(const Entries& entries, const Dropout& dropout) const override {
    const auto& [key, word, place, offset] = entries.features;
    const Tensor pairs =
        at::cat({keys_(key), environment_.words(word), field_positions_(place), word_positions_(offset)}, 1);
    return encoder_(in_(pairs), entries.spans, entries.row_keys, dropout.at("infobox"));
  }

 private:
  static constexpr int64_t kPositions = 128;
  // Embeddings start at 0.1. Left so small, the keys drown in what the transformer adds to every entry, and
  // for many epochs the model cannot tell one field from another.
  static constexpr double kInputGain = 15;

  SourceEnvironment environment_;
  Embedding keys_;
  Embedding field_positions_;
  Embedding word_positions_;
  Linear in_;
  Transformer encoder_;
};

}  // namespace

DialogueEncoder::DialogueEncoder(const SourceEnvironment& environment)
    : environment_(environment),
      forward_gru_(environment.parameters, "dialogue_gru", "_l0", environment.config.word,
                   environment.config.hidden),
      backward_gru_(environment.parameters, "dialogue_gru", "_l0_reverse", environment.config.word,
                    environment.config.hidden),
      out_(environment.parameters, "dialogue_out", 2 * environment.config.hidden, environment.config.hidden,
           Bias::kNo) {}

std::vector<Entry> DialogueEncoder::list(const Context& context) const {
  std::vector<Entry> entries;
  const auto room = [&] { return environment_.config.history_words - std::ssize(entries); };
  for (int32_t turn = count_of(context.turns) - 1; turn >= 0 && room() > 0; --turn) {
    const auto tokens = context.tokens_of(context.turns[turn].text);
    for (const auto& token : tokens | std::views::reverse | std::views::take(room())) {
      entries.push_back(
          {token.word, {Origin::kTurn, turn}, {id_of(environment_.lexicon.words, context, token.word)}});
    }
    if (room() > 0) entries.push_back({Entry::kTurnMark, {Origin::kTurn, turn}, {kBegin}});
  }
  std::ranges::reverse(entries);
  return entries;
}

DialogueEncoder::Encoded DialogueEncoder::encode(const Entries& entries) const {
  const Timeline forward(entries.spans);
  const Timeline backward(entries.spans, Timeline::kBackward);
  const Tensor words = environment_.words(entries.features[0]);
  const Tensor ahead = forward_gru_.run(words, forward);
  const Tensor back = backward_gru_.run(words, backward);
  const Tensor ends =
      at::cat({ops::take_rows(ahead, forward.last_rows), ops::take_rows(back, backward.last_rows)}, 1);
  return {out_(at::cat({ahead, back}, 1)).tanh(), out_(ends).tanh()};
}

std::vector<std::unique_ptr<Source>> make_sources(const SourceEnvironment& environment) {
  std::vector<std::unique_ptr<Source>> sources;
  if (environment.config.triples) sources.push_back(std::make_unique<TripleSource>(environment));
  if (environment.config.texts) sources.push_back(std::make_unique<TextSource>(environment));
  if (environment.config.infoboxes) sources.push_back(std::make_unique<InfoboxSource>(environment));
  return sources;
}

}  // namespace polymath::mske
