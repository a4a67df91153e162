#include "models/weave/batch.hpp"

#include <algorithm>

#include "ops/mask.hpp"

namespace polymath::weave {
namespace {

template <class Item>
Items items_of(const WeaveBatch& batch, std::vector<Item> Scene::* member) {
  std::vector<int64_t> words, is_value, symbols, keys;
  for (size_t sample = 0; sample < batch.scenes.size(); ++sample) {
    int64_t place = 0;
    for (const Item& item : batch.scenes[sample].*member) {
      if constexpr (std::is_base_of_v<Scene::Entry, Item>) {
        words.push_back(item.known_as);
        is_value.push_back(item.is_value ? 1 : 0);
      }
      symbols.insert(symbols.end(), item.clues.symbols().begin(), item.clues.symbols().end());
      keys.push_back(Dropout::row_key(batch.samples[sample].number, place++));
    }
  }
  return {Ids(words), Ids(is_value), Ids(symbols), decltype(Item::clues)::kSlots, Ids(keys)};
}

Span moved(Span span, int32_t by) { return {span.begin + by, span.end + by}; }

/// Where a scene's tokens, cells and rows start in the batch.
struct Offsets {
  int32_t tokens = 0;
  int32_t cells = 0;
  int32_t rows = 0;
};

/// With one more for the end.
std::vector<Offsets> offsets_of(const std::vector<Scene>& scenes) {
  std::vector<Offsets> offsets(1);
  for (const Scene& scene : scenes) {
    const auto [tokens, cells, rows] = offsets.back();
    offsets.push_back({tokens + static_cast<int32_t>(scene.tokens.size()),
                       cells + static_cast<int32_t>(scene.cells.size()),
                       rows + static_cast<int32_t>(scene.rows.size())});
  }
  return offsets;
}

void add_tokens(WeaveBatch& batch, const std::vector<Offsets>& offsets) {
  std::vector<Span> sequences;
  std::vector<int64_t> last_tokens, last_turns;
  for (size_t sample = 0; sample < batch.scenes.size(); ++sample) {
    const Scene& scene = batch.scenes[sample];
    for (const Span sequence : scene.sequences) sequences.push_back(moved(sequence, offsets[sample].tokens));
    last_tokens.push_back(offsets[sample].tokens + scene.sequences.front().end - 1);
    last_turns.push_back(offsets[sample].tokens + scene.last_turn);
  }
  batch.tokens = items_of(batch, &Scene::tokens);
  batch.forward = Timeline(sequences);
  batch.backward = Timeline(sequences, Timeline::kBackward);
  batch.last_tokens = Ids(last_tokens);
  batch.last_turns = Ids(last_turns);
}

Ties ties_of(const WeaveBatch& batch, const std::vector<Offsets>& offsets, int32_t Scene::Cell::* token) {
  std::vector<int64_t> cells, tokens;
  for (size_t sample = 0; sample < batch.scenes.size(); ++sample) {
    const auto& own = batch.scenes[sample].cells;
    for (int64_t cell = 0; cell < std::ssize(own); ++cell) {
      if (own[cell].*token == Scene::kNone) continue;
      cells.push_back(offsets[sample].cells + cell);
      tokens.push_back(offsets[sample].tokens + own[cell].*token);
    }
  }
  return {Ids(cells), Ids(tokens)};
}

void add_rows(WeaveBatch& batch, const std::vector<Offsets>& offsets) {
  std::vector<int64_t> cell_samples, cell_rows, row_samples;
  for (int64_t sample = 0; sample < std::ssize(batch.scenes); ++sample) {
    const Scene& scene = batch.scenes[sample];
    const Offsets& start = offsets[sample];
    for (const Scene::Row& row : scene.rows) {
      const auto number = static_cast<int32_t>(row_samples.size());
      batch.row_cells.push_back({{number, number + 1}, moved(row.cells, start.cells)});
      row_samples.push_back(sample);
      cell_rows.insert(cell_rows.end(), row.cells.size(), number);
    }
    cell_samples.resize(cell_rows.size(), sample);
    if (!scene.rows.empty())
      batch.row_histories.push_back(
          {{start.rows, offsets[sample + 1].rows}, moved(scene.sequences.front(), start.tokens)});
  }
  batch.cells = items_of(batch, &Scene::cells);
  batch.rows = items_of(batch, &Scene::rows);
  batch.cell_samples = Ids(cell_samples);
  batch.cell_rows = Ids(cell_rows);
  batch.row_samples = Ids(row_samples);
  batch.mentions = ties_of(batch, offsets, &Scene::Cell::mention);
  batch.comparisons = ties_of(batch, offsets, &Scene::Cell::compared);
}

void add_entries(WeaveBatch& batch, const std::vector<Offsets>& offsets) {
  std::vector<int64_t> entries;
  for (size_t sample = 0; sample < batch.scenes.size(); ++sample) {
    const Scene& scene = batch.scenes[sample];
    const auto begin = static_cast<int32_t>(entries.size());
    for (int32_t token = offsets[sample].tokens; token < offsets[sample + 1].tokens; ++token)
      entries.push_back(token);
    for (int32_t cell = offsets[sample].cells; cell < offsets[sample + 1].cells; ++cell)
      entries.push_back(offsets.back().tokens + cell);
    batch.entry_spans.push_back({begin, begin + scene.entries()});
    batch.history_spans.push_back(moved(scene.sequences.front(), begin));
    batch.width = std::max<int64_t>(batch.width, scene.entries());
  }
  batch.entries = Ids(entries);
}

int64_t count_unreachable(const Sample& sample, const Scene& scene, const Vocabulary& vocabulary) {
  const EncodedDialogue& dialogue = *sample.dialogue;
  return std::ranges::count_if(
      slice(dialogue.tokens, dialogue.turns[sample.view.turn].entities),
      [&](const auto& entity) { return scene.choice_of(entity.word, sample, vocabulary) == kUnknown; });
}

void add_targets(WeaveBatch& batch, const Vocabulary& vocabulary, const Recipe& recipe) {
  std::vector<std::vector<Targets::Target>> responses(batch.samples.size());
  for (size_t sample = 0; sample < responses.size(); ++sample) {
    for (const auto& token : batch.samples[sample].response()) {
      const int32_t choice = batch.scenes[sample].choice_of(token.word, batch.samples[sample], vocabulary);
      responses[sample].push_back({choice, choice});
    }
    batch.unreachable_entities += count_unreachable(batch.samples[sample], batch.scenes[sample], vocabulary);
  }
  batch.gold = Targets(batch.samples, std::move(responses), recipe.response_words);
  batch.targets = batch.gold.size();
  batch.unknown_targets = batch.gold.unknown();

  StepWriter writer(batch, batch.targets, recipe.trail);
  const Tensor barred = at::empty({batch.targets, batch.width + 1}).fill_(kMasked);
  std::vector<int64_t> words;
  for (int64_t sample = 0; sample < std::ssize(batch.scenes); ++sample) {
    const Scene& scene = batch.scenes[sample];
    Trail trail(scene);
    for (int32_t step = batch.gold.spans[sample].begin; step < batch.gold.spans[sample].end; ++step) {
      const auto choice = static_cast<int32_t>(batch.gold.words[step]);
      float* routes = ops::floats(barred) + step * (batch.width + 1);
      for (int32_t entry = 0; entry < scene.entries(); ++entry) {
        if (scene.entry(entry).copyable && scene.entry(entry).choice == choice) routes[entry] = 0;
      }
      if (choice < vocabulary.size()) routes[batch.width] = 0;
      words.push_back(choice < vocabulary.size() ? choice : kUnknown);
      writer.add(sample, trail);
      trail.say(choice);
    }
  }
  batch.gold.words = Ids(words);
  batch.steps = writer.finish(batch.gold.row_keys);
  batch.barred = barred.to(ops::runtime().device);
}

}  // namespace

StepWriter::StepWriter(const WeaveBatch& batch, int64_t steps, bool with_trail)
    : batch_(batch),
      with_trail_(with_trail),
      flags_(steps * batch.width),
      sources_(at::zeros({steps, batch.width})) {}

void StepWriter::add(int64_t sample, const Trail& trail) {
  const int64_t offset = std::ssize(samples_) * batch_.width;
  samples_.push_back(sample);
  words_.push_back(trail.known_as());
  is_value_.push_back(trail.is_value() ? 1 : 0);
  const auto clues = with_trail_ ? trail.clues() : Bag<Trail::kClues>();
  symbols_.insert(symbols_.end(), clues.symbols().begin(), clues.symbols().end());
  if (with_trail_) trail.write_flags(std::span(flags_).subspan(offset, batch_.width));
  for (const int32_t entry : trail.sources())
    ops::floats(sources_)[offset + entry] = 1 / static_cast<float>(trail.sources().size());
}

Steps StepWriter::finish(Ids row_keys) const {
  return {.inputs = {Ids(words_), Ids(is_value_), Ids(symbols_), Trail::kClues, std::move(row_keys)},
          .flags = Ids(flags_),
          .sources = sources_.to(ops::runtime().device),
          .entries = Lookup(samples_, batch_.entry_spans).blocks,
          .history = Lookup(samples_, batch_.history_spans).blocks};
}

std::unique_ptr<WeaveBatch> collate(std::vector<Sample> samples, Purpose purpose, const Symbols& symbols,
                                    const Recipe& recipe) {
  auto batch = std::make_unique<WeaveBatch>();
  batch->samples = std::move(samples);
  for (const Sample& sample : batch->samples) batch->scenes.emplace_back(sample, symbols, recipe);
  const std::vector<Offsets> offsets = offsets_of(batch->scenes);
  add_tokens(*batch, offsets);
  add_rows(*batch, offsets);
  add_entries(*batch, offsets);
  if (purpose == Purpose::kScoring) add_targets(*batch, symbols.lexicon().words, recipe);
  return batch;
}

}  // namespace polymath::weave
