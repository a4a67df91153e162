#include "models/weave/batch.hpp"

#include <iterator>
#include <ranges>

#include "models/weave/model.hpp"
#include "ops/dropout.hpp"

namespace polymath::weave {
namespace {

template <class Item>
Items items_of(const WeaveBatch& batch, std::vector<Item> EncoderInput::* member) {
  std::vector<int64_t> words, is_value, symbols, keys;
  std::vector<Span> spans;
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
    append_span(spans, keys);
  }
  return {Ids(words), Ids(is_value), Ids(symbols), decltype(Item::features)::kSlots, Ids(keys), spans};
}

Span shifted(Span span, int32_t by) { return {span.begin + by, span.end + by}; }

void add_tokens(WeaveBatch& batch) {
  std::vector<Span> sequences;
  std::vector<int64_t> last_tokens, last_turns;
  for (size_t sample = 0; sample < batch.inputs.size(); ++sample) {
    const EncoderInput& input = batch.inputs[sample];
    const int32_t first = batch.tokens.spans[sample].begin;
    for (const Span sequence : input.sequences) sequences.push_back(shifted(sequence, first));
    last_tokens.push_back(first + input.sequences.front().end - 1);
    last_turns.push_back(first + input.last_turn);
  }
  batch.forward = Timeline(sequences);
  batch.backward = Timeline(sequences, Timeline::kBackward);
  batch.last_tokens = Ids(last_tokens);
  batch.last_turns = Ids(last_turns);
}

CellTokenPairs pairs_of(const WeaveBatch& batch, int32_t EncoderInput::Cell::* token) {
  std::vector<int64_t> cells, tokens;
  for (size_t sample = 0; sample < batch.inputs.size(); ++sample) {
    const auto& own = batch.inputs[sample].cells;
    for (int64_t cell = 0; cell < std::ssize(own); ++cell) {
      if (own[cell].*token == EncoderInput::kNone) continue;
      cells.push_back(batch.cells.spans[sample].begin + cell);
      tokens.push_back(batch.tokens.spans[sample].begin + own[cell].*token);
    }
  }
  return {Ids(cells), Ids(tokens)};
}

void add_rows(WeaveBatch& batch) {
  std::vector<int64_t> cell_samples, cell_rows, row_samples;
  for (int64_t sample = 0; sample < std::ssize(batch.inputs); ++sample) {
    const EncoderInput& input = batch.inputs[sample];
    for (const EncoderInput::Row& row : input.rows) {
      const auto number = count_of(row_samples);
      batch.row_cells.push_back({{number, number + 1}, shifted(row.cells, batch.cells.spans[sample].begin)});
      row_samples.push_back(sample);
      cell_rows.insert(cell_rows.end(), row.cells.size(), number);
    }
    cell_samples.resize(cell_rows.size(), sample);
    const Span history = shifted(input.sequences.front(), batch.tokens.spans[sample].begin);
    if (!input.rows.empty()) batch.row_histories.push_back({batch.rows.spans[sample], history});
  }
  batch.cell_samples = Ids(cell_samples);
  batch.cell_rows = Ids(cell_rows);
  batch.row_samples = Ids(row_samples);
  batch.mentions = pairs_of(batch, &EncoderInput::Cell::mention);
  batch.comparisons = pairs_of(batch, &EncoderInput::Cell::compared);
}

void add_entries(WeaveBatch& batch) {
  std::vector<int64_t> entries;
  for (size_t sample = 0; sample < batch.inputs.size(); ++sample) {
    const EncoderInput& input = batch.inputs[sample];
    const Span cells = shifted(batch.cells.spans[sample], batch.tokens.spans.back().end);
    for (const Span span : {batch.tokens.spans[sample], cells})
      std::ranges::copy(std::views::iota(span.begin, span.end), std::back_inserter(entries));
    append_span(batch.entry_spans, entries);
    batch.history_spans.push_back(shifted(input.sequences.front(), batch.entry_spans.back().begin));
    batch.width = std::max<int64_t>(batch.width, input.entries());
  }
  batch.entries = Ids(entries);
}

}  // namespace

void Weave::add_targets(Batch& any_batch, std::span<const Response> responses) const {
  auto& batch = dynamic_cast<WeaveBatch&>(any_batch);
  const Vocabulary& vocabulary = lexicon_.words;
  batch.gold = make_targets(batch, responses, config_.response_words, [&](int64_t sample, const auto& token) {
    const int32_t id = batch.inputs[sample].output_id_of(token, vocabulary);
    return TargetIds{id, id};
  });

  StepWriter writer(batch, batch.targets, config_.copy_state);
  const Tensor route_mask = at::empty({batch.targets, batch.width + 1}).fill_(kMasked);
  std::vector<int64_t> words;
  for (int64_t sample = 0; sample < std::ssize(batch.inputs); ++sample) {
    const EncoderInput& input = batch.inputs[sample];
    for (const auto& entity : responses[sample].entities)
      batch.unreachable_entities += input.output_id_of(entity, vocabulary) == kUnknown ? 1 : 0;
    CopyState state(input);
    for (int32_t step = batch.gold.spans[sample].begin; step < batch.gold.spans[sample].end; ++step) {
      const auto output_id = static_cast<int32_t>(batch.gold.words[step]);
      const std::span<float> routes = ops::row_of(route_mask, step);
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
  batch->tokens = items_of(*batch, &EncoderInput::tokens);
  batch->cells = items_of(*batch, &EncoderInput::cells);
  batch->rows = items_of(*batch, &EncoderInput::rows);
  add_tokens(*batch);
  add_rows(*batch);
  add_entries(*batch);
  return batch;
}

}  // namespace polymath::weave
