#include "models/mske/sources.hpp"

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
  using Source::Source;

  int64_t width() const override { return 3 * config.entity; }
  int64_t most_entries() const override { return kMostTriples; }

  std::vector<Entry> list(const Context& context) const override {
    std::vector<Entry> entries;
    entries.reserve(context.triples.size());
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
    if (config.transe_epochs == 0) return;
    entities_.edit_on_host([&](std::span<float> entities) {
      relations_.edit_on_host([&](std::span<float> relations) {
        train_transe(collect_triples(train, samples, lexicon), {entities, config.entity},
                     {relations, config.entity}, config.transe_epochs, seed);
      });
    });
  }

 private:
  Embedding entities_{parameters, "entity", lexicon.entities.size(), config.entity};
  Embedding relations_{parameters, "relation", lexicon.relations.size(), config.entity};
};

/// Equation 3.
class TextSource final : public Source {
 public:
  using Source::Source;

  int64_t width() const override { return config.word; }
  int64_t most_entries() const override { return config.text_words; }

  std::vector<Entry> list(const Context& context) const override {
    std::vector<Entry> entries;
    // The paper has one text, so the passages are read as one.
    for (int32_t passage = 0; passage < count_of(context.passages); ++passage) {
      for (const auto& token : context.tokens_of(context.passages[passage].text) |
                                   std::views::take(config.text_words - std::ssize(entries)))
        entries.push_back({token.word,
                           {Origin::kPassage, passage},
                           {id_of(lexicon.words, context, token.word), std::ssize(entries)}});
    }
    return entries;
  }

  Tensor encode(const Entries& entries, const Dropout& dropout) const override {
    const Tensor passage = positions_.index_select(0, entries.features[1].tensor())
                               .add(words(entries.features[0]), std::sqrt(width()));
    return encoder_(passage, entries.spans, entries.row_keys, dropout.at("text"));
  }

 private:
  Tensor positions_ = sinusoids(config.text_words, config.word);
  Transformer encoder_{parameters, "text_encoder", config.word, config.heads, 2};
};

/// Equations 4 and 5.
class InfoboxSource final : public Source {
 public:
  using Source::Source;

  int64_t width() const override { return config.word; }
  int64_t most_entries() const override { return config.infobox_words; }

  std::vector<Entry> list(const Context& context) const override {
    std::vector<Entry> entries;
    for (int32_t index = 0; index < count_of(context.fields); ++index) {
      const Context::Field& field = context.fields[index];
      const int64_t key = id_of(lexicon.keys, context, field.key);
      const int64_t place = std::min<int64_t>(index, kPositions - 1);
      int64_t offset = 0;
      for (const auto& token : context.tokens_of(field.text)) {
        if (std::ssize(entries) == config.infobox_words) return entries;
        entries.push_back(
            {token.word,
             {Origin::kField, index},
             {key, id_of(lexicon.words, context, token.word), place, std::min(offset++, kPositions - 1)}});
      }
    }
    return entries;
  }

  Tensor encode(const Entries& entries, const Dropout& dropout) const override {
    const auto& [key, word, place, offset] = entries.features;
    const Tensor pairs =
        at::cat({keys_(key), words(word), field_positions_(place), word_positions_(offset)}, 1);
    return encoder_(in_(pairs), entries.spans, entries.row_keys, dropout.at("infobox"));
  }

 private:
  static constexpr int64_t kPositions = 128;
  // Embeddings are initialized at scale 0.1. Unscaled, the keys are swamped by the transformer's residual
  // updates, and for many epochs the model cannot distinguish the fields.
  static constexpr double kInputGain = 15;

  Embedding keys_{parameters, "key", lexicon.keys.size(), config.word};
  Embedding field_positions_{parameters, "field_position", kPositions, config.position};
  Embedding word_positions_{parameters, "word_position", kPositions, config.position};
  Linear in_{parameters,  "infobox_in", 2 * (config.word + config.position),
             config.word, Bias::kNo,    kInputGain};
  Transformer encoder_{parameters, "infobox_encoder", config.word, config.heads, 2};
};

}  // namespace

DialogueEncoder::DialogueEncoder(const Shared& shared)
    : Shared(shared),
      forward_gru_(parameters, "dialogue_gru", "_l0", config.word, config.hidden),
      backward_gru_(parameters, "dialogue_gru", "_l0_reverse", config.word, config.hidden),
      out_(parameters, "dialogue_out", 2 * config.hidden, config.hidden, Bias::kNo) {}

std::vector<Entry> DialogueEncoder::list(const Context& context) const {
  std::vector<Entry> entries;
  const auto room = [&] { return config.history_words - std::ssize(entries); };
  for (int32_t turn = count_of(context.turns) - 1; turn >= 0 && room() > 0; --turn) {
    const auto tokens = context.tokens_of(context.turns[turn].text);
    for (const auto& token : tokens | std::views::reverse | std::views::take(room())) {
      entries.push_back({token.word, {Origin::kTurn, turn}, {id_of(lexicon.words, context, token.word)}});
    }
    if (room() > 0) entries.push_back({Entry::kTurnMark, {Origin::kTurn, turn}, {kBegin}});
  }
  std::ranges::reverse(entries);
  return entries;
}

DialogueEncoder::Encoded DialogueEncoder::encode(const Entries& entries) const {
  const Timeline forward(entries.spans);
  const Timeline backward(entries.spans, Timeline::kBackward);
  const Tensor embedded = words(entries.features[0]);
  const Tensor ahead = forward_gru_.run(embedded, forward);
  const Tensor back = backward_gru_.run(embedded, backward);
  const Tensor ends =
      at::cat({ops::take_rows(ahead, forward.last_rows), ops::take_rows(back, backward.last_rows)}, 1);
  return {out_(at::cat({ahead, back}, 1)).tanh(), out_(ends).tanh()};
}

std::vector<std::unique_ptr<Source>> make_sources(const Shared& shared) {
  std::vector<std::unique_ptr<Source>> sources;
  if (shared.config.triples) sources.push_back(std::make_unique<TripleSource>(shared));
  if (shared.config.texts) sources.push_back(std::make_unique<TextSource>(shared));
  if (shared.config.infoboxes) sources.push_back(std::make_unique<InfoboxSource>(shared));
  return sources;
}

}  // namespace polymath::mske
