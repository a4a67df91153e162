#include "models/weave/batch.hpp"

#include <algorithm>

#include "models/weave/model.hpp"
#include "ops/mask.hpp"

namespace polymath::weave {
namespace {

template <class Item>
Items items_of(const WeaveBatch& batch, std::vector<Item> EncoderInput::* member) {
  std::vector<int64_t> words, is_value, symbols, keys;
  for (size_t sample = 0; sample < batch.inputs.size(); ++sample) {
    int64_t place = 0;
    for (const Item& item : batch.inputs[sample].*member) {
      if constexpr (std::is_base_of_v<EncoderInput::Entry, Item>) {
        words.push_back(item.embedded_as);
        is_value.push_back(item.is_value ? 1 : 0);
      }
      symbols.insert(symbols.end(), item.features.symbols().begin(), item.features.symbols().end());
      keys.push_back(Dropout::row_key(batch.contexts[sample].sample, place++));
    }
  }
  return {Ids(words), Ids(is_value), Ids(symbols), decltype(Item::features)::kSlots, Ids(keys)};
}

Span moved(Span span, int32_t by) { return {span.begin + by, span.end + by}; }

/// Where an input's tokens, cells and rows start in the batch.
struct Offsets {
  int32_t tokens = 0;
  int32_t cells = 0;
  int32_t rows = 0;
};

/// With one more for the end.
std::vector<Offsets> offsets_of(const std::vector<EncoderInput>& inputs) {
  std::vector<Offsets> offsets(1);
  for (const EncoderInput& input : inputs) {
    const auto [tokens, cells, rows] = offsets.back();
    offsets.push_back(
        {tokens + count_of(input.tokens), cells + count_of(input.cells), rows + count_of(input.rows)});
  }
  return offsets;
}

void add_tokens(WeaveBatch& batch, const std::vector<Offsets>& offsets) {
  std::vector<Span> sequences;
  std::vector<int64_t> last_tokens, last_turns;
  for (size_t sample = 0; sample < batch.inputs.size(); ++sample) {
    const EncoderInput& input = batch.inputs[sample];
    for (const Span sequence : input.sequences) sequences.push_back(moved(sequence, offsets[sample].tokens));
    last_tokens.push_back(offsets[sample].tokens + input.sequences.front().end - 1);
    last_turns.push_back(offsets[sample].tokens + input.last_turn);
  }
  batch.tokens = items_of(batch, &EncoderInput::tokens);
  batch.forward = Timeline(sequences);
  batch.backward = Timeline(sequences, Timeline::kBackward);
  batch.last_tokens = Ids(last_tokens);
  batch.last_turns = Ids(last_turns);
}

CellTokenPairs pairs_of(const WeaveBatch& batch, const std::vector<Offsets>& offsets,
                        int32_t EncoderInput::Cell::* token) {
  std::vector<int64_t> cells, tokens;
  for (size_t sample = 0; sample < batch.inputs.size(); ++sample) {
    const auto& own = batch.inputs[sample].cells;
    for (int64_t cell = 0; cell < std::ssize(own); ++cell) {
      if (own[cell].*token == EncoderInput::kNone) continue;
      cells.push_back(offsets[sample].cells + cell);
      tokens.push_back(offsets[sample].tokens + own[cell].*token);
    }
  }
  return {Ids(cells), Ids(tokens)};
}

void add_rows(WeaveBatch& batch, const std::vector<Offsets>& offsets) {
  std::vector<int64_t> cell_samples, cell_rows, row_samples;
  for (int64_t sample = 0; sample < std::ssize(batch.inputs); ++sample) {
    const EncoderInput& input = batch.inputs[sample];
    const Offsets& start = offsets[sample];
    for (const EncoderInput::Row& row : input.rows) {
      const auto number = static_cast<int32_t>(row_samples.size());
      batch.row_cells.push_back({{number, number + 1}, moved(row.cells, start.cells)});
      row_samples.push_back(sample);
      cell_rows.insert(cell_rows.end(), row.cells.size(), number);
    }
    cell_samples.resize(cell_rows.size(), sample);
    if (!input.rows.empty())
      batch.row_histories.push_back(
          {{start.rows, offsets[sample + 1].rows}, moved(input.sequences.front(), start.tokens)});
  }
  batch.cells = items_of(batch, &EncoderInput::cells);
  batch.rows = items_of(batch, &EncoderInput::rows);
  batch.cell_samples = Ids(cell_samples);
  batch.cell_rows = Ids(cell_rows);
  batch.row_samples = Ids(row_samples);
  batch.mentions = pairs_of(batch, offsets, &EncoderInput::Cell::mention);
  batch.comparisons = pairs_of(batch, offsets, &EncoderInput::Cell::compared);
}

void add_entries(WeaveBatch& batch, const std::vector<Offsets>& offsets) {
  std::vector<int64_t> entries;
  for (size_t sample = 0; sample < batch.inputs.size(); ++sample) {
    const EncoderInput& input = batch.inputs[sample];
    const auto begin = static_cast<int32_t>(entries.size());
    for (int32_t token = offsets[sample].tokens; token < offsets[sample + 1].tokens; ++token)
      entries.push_back(token);
    for (int32_t cell = offsets[sample].cells; cell < offsets[sample + 1].cells; ++cell)
      entries.push_back(offsets.back().tokens + cell);
    batch.entry_spans.push_back({begin, begin + input.entries()});
    batch.history_spans.push_back(moved(input.sequences.front(), begin));
    batch.width = std::max<int64_t>(batch.width, input.entries());
  }
  batch.entries = Ids(entries);
}

}  // namespace

void Weave::add_targets(Batch& any_batch, std::span<const Response> responses) const {
  auto& batch = dynamic_cast<WeaveBatch&>(any_batch);
  const Vocabulary& vocabulary = lexicon_.words;
  std::vector<std::vector<Targets::Target>> targets(responses.size());
  for (size_t sample = 0; sample < responses.size(); ++sample) {
    const auto id_of = [&](const Response::Token& token) {
      return batch.inputs[sample].output_id_of(token, vocabulary);
    };
    for (const auto& token : responses[sample].tokens)
      targets[sample].push_back({id_of(token), id_of(token)});
    batch.unreachable_entities += std::ranges::count(responses[sample].entities, kUnknown, id_of);
  }
  batch.gold = Targets(batch.contexts, std::move(targets), config_.response_words);
  batch.targets = batch.gold.size();
  batch.unknown_targets = batch.gold.unknown();

  StepWriter writer(batch, batch.targets, config_.trail);
  const Tensor route_mask = at::empty({batch.targets, batch.width + 1}).fill_(kMasked);
  std::vector<int64_t> words;
  for (int64_t sample = 0; sample < std::ssize(batch.inputs); ++sample) {
    const EncoderInput& input = batch.inputs[sample];
    CopyState state(input);
    for (int32_t step = batch.gold.spans[sample].begin; step < batch.gold.spans[sample].end; ++step) {
      const auto output_id = static_cast<int32_t>(batch.gold.words[step]);
      float* routes = ops::floats(route_mask) + step * (batch.width + 1);
      for (int32_t entry = 0; entry < input.entries(); ++entry) {
        if (input.entry(entry).copyable && input.entry(entry).output_id == output_id) routes[entry] = 0;
      }
      if (output_id < vocabulary.size()) routes[batch.width] = 0;
      words.push_back(output_id < vocabulary.size() ? output_id : kUnknown);
      writer.add(sample, state);
      state.append(output_id);
    }
  }
  batch.gold.words = Ids(words);
  batch.steps = writer.finish(batch.gold.row_keys);
  batch.route_mask = route_mask.to(ops::runtime().device);
}

StepWriter::StepWriter(const WeaveBatch& batch, int64_t steps, bool with_copy_state)
    : batch_(batch),
      with_copy_state_(with_copy_state),
      flags_(steps * batch.width),
      sources_(at::zeros({steps, batch.width})) {}

void StepWriter::add(int64_t sample, const CopyState& state) {
  const int64_t offset = std::ssize(samples_) * batch_.width;
  samples_.push_back(sample);
  words_.push_back(state.embedded_as());
  is_value_.push_back(state.is_value() ? 1 : 0);
  const auto features = with_copy_state_ ? state.features() : FeatureBag<CopyState::kFeatures>();
  symbols_.insert(symbols_.end(), features.symbols().begin(), features.symbols().end());
  if (with_copy_state_) state.write_flags(std::span(flags_).subspan(offset, batch_.width));
  for (const int32_t entry : state.sources())
    ops::floats(sources_)[offset + entry] = 1 / static_cast<float>(state.sources().size());
}

Steps StepWriter::finish(Ids row_keys) const {
  return {.inputs = {Ids(words_), Ids(is_value_), Ids(symbols_), CopyState::kFeatures, std::move(row_keys)},
          .flags = Ids(flags_),
          .sources = sources_.to(ops::runtime().device),
          .entries = Lookup(samples_, batch_.entry_spans).blocks,
          .history = Lookup(samples_, batch_.history_spans).blocks};
}

std::unique_ptr<Batch> Weave::collate(std::vector<Context> contexts) const {
  auto batch = std::make_unique<WeaveBatch>();
  batch->contexts = std::move(contexts);
  for (const Context& context : batch->contexts) batch->inputs.emplace_back(context, symbols_, config_);
  const std::vector<Offsets> offsets = offsets_of(batch->inputs);
  add_tokens(*batch, offsets);
  add_rows(*batch, offsets);
  add_entries(*batch, offsets);
  return batch;
}

}  // namespace polymath::weave
