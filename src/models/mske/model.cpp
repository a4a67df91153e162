#include "models/mske/model.hpp"

#include <iterator>
#include <map>

#include "common/errors.hpp"
#include "models/pretraining.hpp"
#include "ops/dropout.hpp"
#include "ops/rows.hpp"

namespace polymath::mske {

std::shared_ptr<Model> Config::build(const Lexicon& lexicon) const {
  if (word % heads != 0) refuse("model.word = {} must be a multiple of model.heads = {}", word, heads);
  return std::make_shared<MskeDialog>(*this, lexicon);
}

MskeDialog::MskeDialog(Config config, Lexicon lexicon)
    : WordModel(std::move(lexicon)),
      config_(std::move(config)),
      words_(parameters_, "word", lexicon_.words.size(), config_.word),
      dialogue_({parameters_, config_, lexicon_, words_}),
      sources_(make_sources({parameters_, config_, lexicon_, words_})) {
  const Config& c = config_;
  int64_t references_read = 0, references_copied = 0;
  const auto add_reader = [&](int64_t width, bool read, bool copied) {
    copied = copied && c.multi_reference_generation;
    const Reader::Uses uses{
        .gated = c.multi_reference_selection && (read || copied), .read = read, .copied = copied};
    readers_.emplace_back(parameters_, fmt::format("readers.{}", readers_.size()), width, c, uses);
    references_read += read ? 1 : 0;
    references_copied += copied ? 1 : 0;
  };
  add_reader(c.hidden, true, c.context_copy);
  for (const auto& source : sources_) add_reader(source->width(), c.knowledge_attention, c.knowledge_copy);

  const int64_t query = c.hidden + c.readout + c.word;
  if (c.multi_reference_selection) {
    relevance_query_ = Linear(parameters_, "relevance_query", c.hidden, c.hidden, Bias::kNo);
    selection_ = Linear(parameters_, "selection", c.hidden + references_read * c.readout + c.word,
                        references_read, Bias::kNo);
  }
  cell_ = Gru(parameters_, "cell", "", c.readout + c.word, c.hidden);
  mode_ = Linear(parameters_, "mode", query, 1 + references_copied, Bias::kNo);
  generator_in_ = Linear(parameters_, "generator.0", query, c.generator, Bias::kYes);
  generator_out_ = Linear(parameters_, "generator.3", c.generator, lexicon_.words.size(), Bias::kNo);
  parameters_.allocate();
}

void MskeDialog::pretrain(const Dataset& train, std::span<const int64_t> samples, uint64_t seed) {
  if (!config_.word_vectors.empty()) {
    words_.edit_on_host([&](std::span<float> table) {
      load_word_vectors(config_.word_vectors, lexicon_.words, {table, config_.word});
    });
  }
  for (const auto& source : sources_) source->pretrain(train, samples, seed);
}

Meaning MskeDialog::meaning_of(const Parameter& parameter) const {
  const std::map<std::string_view, const Vocabulary*> vocabularies = {
      {"word.weight", &lexicon_.words},
      {"generator.3.weight", &lexicon_.words},
      {"entity.weight", &lexicon_.entities},
      {"relation.weight", &lexicon_.relations},
      {"key.weight", &lexicon_.keys}};
  const auto own = vocabularies.find(parameter.name());
  return {parameter.name(),
          own != vocabularies.end() ? RowNames().add("row", *own->second).all : std::vector<std::string>()};
}

// Multiplications, roughly.
double MskeDialog::cost(const IndexEntry& sample) const {
  const Config& c = config_;
  const int64_t query = c.hidden + c.readout + c.word;
  const int64_t per_target =
      c.generator * (lexicon_.words.size() + query) + 6 * c.hidden * query + sample.triples * c.entity * 20;
  return static_cast<double>(
      std::min<int64_t>(sample.response_words + 1, c.response_words) * per_target +
      std::min<int64_t>(sample.history_words + 1, c.history_words) * c.hidden * (8 * c.hidden + 6 * c.word) +
      std::min<int64_t>(sample.passage_words, c.text_words + c.infobox_words) * 20 * c.word * c.word);
}

Memory MskeDialog::encode(const MskeBatch& batch, const Dropout& dropout) const {
  const auto [states, last] = dialogue_.encode(batch.references.front());
  Memory memory{.references = {{&batch.references.front(), states}}, .last = last};
  for (size_t index = 0; index < sources_.size(); ++index) {
    const Entries& entries = batch.references[index + 1];
    memory.references.push_back(
        {&entries, entries.empty() ? Tensor() : sources_[index]->encode(entries, dropout)});
  }

  std::vector<int64_t> samples(batch.contexts.size());
  std::iota(samples.begin(), samples.end(), 0);
  const Tensor projected = config_.multi_reference_selection ? relevance_query_(last) : Tensor();
  std::vector<Tensor> read_gates;
  std::vector<Tensor> copy_gates = {ops::zeros({std::ssize(samples)})};
  for (size_t index = 0; index < readers_.size(); ++index) {
    const Reader& reader = readers_[index];
    const Reference& reference = memory.references[index];
    const auto [subset, blocks] = Lookup(samples, reference.entries->spans);
    const Tensor relevance =
        reader.uses().gated && !subset.empty()
            ? reader.log_relevance(reference, blocks, subset.take(last), subset.take(projected))
            : ops::zeros({subset.rows().size()});
    const Tensor gate = subset.spread(relevance, kMasked);
    if (reader.uses().read) read_gates.push_back(gate);
    if (reader.uses().copied) copy_gates.push_back(gate);
  }
  memory.read_gates = at::stack(read_gates, 1);
  memory.copy_gates = at::stack(copy_gates, 1);
  return memory;
}

std::pair<Tensor, Tensor> MskeDialog::step(const Memory& memory, std::span<const int64_t> samples,
                                           const Tensor& read_gates, const Tensor& state,
                                           const Tensor& word) const {
  std::vector<Tensor> each;
  for (size_t index = 0; index < readers_.size(); ++index) {
    if (!readers_[index].uses().read) continue;
    const Reference& reference = memory.references[index];
    const auto [subset, blocks] = Lookup(samples, reference.entries->spans);
    each.push_back(subset.empty()
                       ? ops::zeros({state.size(0), config_.readout})
                       : subset.spread(readers_[index].read(reference, blocks, subset.take(state))));
  }
  return select_and_update(each, read_gates, state, word);
}

std::pair<Tensor, Tensor> MskeDialog::select_and_update(const std::vector<Tensor>& each,
                                                        const Tensor& read_gates, const Tensor& state,
                                                        const Tensor& word) const {
  const Tensor readouts = at::stack(each, 1);  // [rows, references read, readout]
  Tensor gates = read_gates;
  if (config_.multi_reference_selection)
    gates = gates + selection_(at::cat({state, readouts.flatten(1), word}, 1));  // 12
  const Tensor readout = (gates.softmax(1).unsqueeze(2) * readouts).sum(1);      // 7
  return {cell_.step(at::cat({readout, word}, 1), state), readout};              // 6
}

Tensor MskeDialog::run(const Memory& memory, const Timeline& timeline, const Tensor& inputs) const {
  const Tensor read_gates = ops::take_rows(memory.read_gates, timeline.sequences);
  Tensor state = ops::take_rows(memory.last, timeline.sequences);
  std::vector<Tensor> outputs;
  for (const Tensor& word : timeline.by_time(inputs)) {
    const int64_t running = word.size(0);
    Tensor readout;
    std::tie(state, readout) = step(memory, timeline.sequences.values().first(running),
                                    read_gates.narrow(0, 0, running), state.narrow(0, 0, running), word);
    outputs.push_back(at::cat({state, readout}, 1));
  }
  return ops::take_rows(at::cat(outputs), timeline.places);
}

// The same loop on padded tensors. It does more arithmetic, but depends on the batch only through its shape,
// so a GPU can replay it as one graph.
Tensor MskeDialog::run_padded(const Memory& memory, const Targets& gold, const Tensor& inputs) const {
  const int64_t rows = ops::Graphed::padded(std::ssize(gold.spans));
  const Padding targets(gold.spans, rows, ops::Graphed::padded(std::ssize(gold.timeline.times)));
  std::vector<Span> samples(gold.spans.size());
  for (int32_t sample = 0; sample < std::ssize(samples); ++sample) samples[sample] = {sample, sample + 1};
  const Padding by_sample(samples, rows, 1);

  std::vector<const Reader*> attended;
  std::vector<Parameter*> parameters = cell_.parameters();
  parameters.push_back(selection_.weight);
  std::vector<Tensor> operands = {targets.pad(inputs), by_sample.pad(memory.last).squeeze(1),
                                  by_sample.pad(memory.read_gates).squeeze(1)};
  for (size_t index = 0; index < readers_.size(); ++index) {
    const Reader& reader = readers_[index];
    if (!reader.uses().read) continue;
    attended.push_back(&reader);
    std::ranges::copy(reader.reading_parameters(), std::back_inserter(parameters));
    const auto& [entries, states] = memory.references[index];
    const Padding padding(entries->spans, rows,
                          index == 0 ? config_.history_words : sources_[index - 1]->most_entries());
    // The padding is zeroed, so a sample that lacks the source reads zero.
    operands.push_back(padding.pad(states.defined() ? states : ops::zeros({1, reader.width()}))
                           .masked_fill(padding.is_padding().unsqueeze(2), 0));
    operands.push_back(padding.is_padding());
  }

  return targets.unpad(loop_(operands, parameters, [&](const std::vector<Tensor>& tensors) {
    Tensor state = tensors[1];
    std::vector<Tensor> outputs;
    for (const Tensor& word : tensors[0].unbind(1)) {
      std::vector<Tensor> readouts(attended.size());
      for (size_t index = 0; index < attended.size(); ++index)
        readouts[index] = attended[index]->read_padded(tensors[3 + 2 * index], tensors[4 + 2 * index], state);
      Tensor readout;
      std::tie(state, readout) = select_and_update(readouts, tensors[2], state, word);
      outputs.push_back(at::cat({state, readout}, 1));
    }
    return at::stack(outputs, 1);
  }));
}

Tensor MskeDialog::mode_gates(const Memory& memory, const Ids& samples, const Tensor& query) const {
  return (mode_(query) + ops::take_rows(memory.copy_gates, samples)).log_softmax(1);
}

std::vector<CopyRoute> MskeDialog::copy_routes(const Memory& memory, const Ids& samples,
                                               const Tensor& query) const {
  std::vector<CopyRoute> routes;
  int64_t gate = 0;
  for (size_t index = 0; index < readers_.size(); ++index) {
    if (!readers_[index].uses().copied) continue;
    ++gate;
    const Reference& reference = memory.references[index];
    const auto [subset, blocks] = Lookup(samples.values(), reference.entries->spans);
    if (subset.empty()) continue;
    routes.push_back({reference.entries, gate, subset,
                      readers_[index].copy(reference, blocks, subset.take(query)),
                      reference.entries->columns_of(samples).index_select(0, subset.rows().tensor())});
  }
  return routes;
}

Tensor MskeDialog::log_probabilities(const Batch& any_batch, std::optional<uint64_t> dropout_key) const {
  const auto& batch = dynamic_cast<const MskeBatch&>(any_batch);
  const Targets& gold = batch.gold;
  const Dropout dropout = dropout_key ? Dropout(config_.dropout, *dropout_key) : Dropout();
  const Memory memory = encode(batch, dropout);

  const Tensor inputs = ops::dropout(words_(gold.inputs), gold.row_keys, dropout.at("input"));
  const Tensor outputs =
      ops::Graphed::wanted() ? run_padded(memory, gold, inputs) : run(memory, gold.timeline, inputs);
  const Tensor query = at::cat({outputs, inputs}, 1);  // [targets, hidden + readout + word]

  // Of each distribution in equation 16, only the gold word's share is formed.
  const Tensor gates = mode_gates(memory, gold.samples, query);
  std::vector<Tensor> shares;
  for (const CopyRoute& route : copy_routes(memory, gold.samples, query)) {
    const Tensor wanted = gold.words.tensor().index_select(0, route.subset.rows().tensor()).unsqueeze(1);
    const Tensor copied = route.log_weights.masked_fill(route.columns != wanted, kMasked).logsumexp(1);
    shares.push_back(gates.select(1, route.gate) + route.subset.spread(copied, kMasked));
  }
  const Subset& fixed = batch.in_vocabulary;
  const Tensor inner = ops::dropout(at::elu(generator_in_(query)), gold.row_keys, dropout.at("generator"));
  const Tensor generated = ops::target_log_probabilities(fixed.take(inner), *generator_out_.weight, nullptr,
                                                         batch.vocabulary_words);  // 13
  shares.push_back(gates.select(1, 0) + fixed.spread(generated, kMasked));
  return at::stack(shares, 1).logsumexp(1);
}

}  // namespace polymath::mske
