#include "models/weave/network.hpp"

#include "ops/attention.hpp"
#include "ops/dropout.hpp"
#include "ops/rows.hpp"

namespace polymath::weave {
namespace {

// A word is one embedding among the many of its features, and must not be swamped by them.
constexpr double kWordGain = 3;
// At initialization, generating is as likely as 150 entries together.
constexpr double kGenerateBias = 5;

ops::AttentionOptions attention_of(const Config& config) {
  return {config.heads, static_cast<float>(inverse_root(config.hidden / config.heads))};
}

}  // namespace

Network::Network(ParameterSet& parameters, std::string name, const Symbols& symbols, const Config& config)
    : parameters_(parameters),
      name_(std::move(name)),
      config_(config),
      words_(parameters, name_ + "words", symbols.lexicon().words.size(), hidden_),
      symbols_(parameters, name_ + "symbols", symbols.size(), hidden_) {}

Tensor Network::embed(const Items& items, const Dropouts& dropouts, std::string_view site) const {
  Tensor words = words_(items.words);
  if (dropouts.values.active()) {
    const Tensor kept =
        ops::dropout(ops::zeros({items.words.size(), 1}) + 1, items.row_keys, dropouts.values.at(site)) != 0;
    words = words * (kept | (items.is_value.tensor().unsqueeze(1) == 0));
  }
  return symbols_(items.symbols, items.bag).add(words, kWordGain);
}

Network::Memory Network::encode(const WeaveBatch& batch, const Dropouts& dropouts) const {
  const Tensor words =  // [tokens, hidden]
      ops::dropout(embed(batch.tokens, dropouts, "tokens"), batch.tokens.row_keys,
                   dropouts.units.at("tokens"));
  const Tensor ahead = forward_gru_.run(words, batch.forward);
  const Tensor back = backward_gru_.run(words, batch.backward);
  const Tensor summaries =  // [samples, hidden]
      at::cat({ops::take_rows(ahead, batch.last_tokens), ops::take_rows(back, batch.last_turns)}, 1);

  Memory memory{.first_states = summary_(summaries).tanh(),
                .tokens = token_norm_(at::cat({ahead, back}, 1) + words * 0.5)};
  memory.entries = memory.tokens;
  if (!batch.row_cells.empty()) {
    const Tensor cells = encode_cells(batch, summaries, memory, dropouts);
    memory.entries = ops::take_rows(at::cat({memory.tokens, cells}), batch.entries);
  }
  return memory;
}

// Adds to each cell the encodings of the question and of its paired tokens. Each row then attends over its
// cells and over the history, and is added back to its cells. Returns [cells, hidden].
Tensor Network::encode_cells(const WeaveBatch& batch, const Tensor& summaries, Memory& memory,
                             const Dropouts& dropouts) const {
  const auto drop = [&](const Tensor& values, const Items& items, std::string_view site) {
    return ops::dropout(values, items.row_keys, dropouts.units.at(site));
  };
  Tensor cells = embed(batch.cells, dropouts, "cells");
  Tensor rows = symbols_(batch.rows.symbols, batch.rows.bag);  // [rows, hidden]
  if (!config_.graph)
    return cell_norm_(drop(cells + ops::take_rows(rows, batch.cell_rows), batch.cells, "cells"));

  for (const auto& [pairs, layer] :
       {std::pair(&batch.mentions, &mention_), {&batch.comparisons, &comparison_}}) {
    if (pairs->cells.size() > 0)
      cells = ops::add_rows(cells, pairs->cells, (*layer)(ops::take_rows(memory.tokens, pairs->tokens)));
  }
  cells = drop(cells, batch.cells, "cells");
  const Tensor questions = question_(summaries);
  const Tensor inner = cell_in_(cells) + ops::take_rows(questions, batch.cell_samples);
  memory.cells = inner.relu();

  const ops::AttentionOptions heads = attention_of(config_);
  rows = drop(rows, batch.rows, "rows");
  memory.cell_queries = cell_query_(rows + ops::take_rows(questions, batch.row_samples));
  rows = rows +
         from_cells_(ops::attend(memory.cell_queries, memory.cells, memory.cells, batch.row_cells, heads));
  memory.token_queries = token_query_(rows);
  rows = rows + from_tokens_(drop(ops::attend(memory.token_queries, memory.tokens, memory.tokens,
                                              batch.row_histories, heads),
                                  batch.rows, "heard"));
  rows = rows + row_out_(drop(row_in_(row_norm_(rows)).relu(), batch.rows, "row_inner"));

  const Tensor own_rows = ops::take_rows(rows, batch.cell_rows);
  return cell_norm_(cells + own_rows + cell_out_(drop((inner + own_rows).relu(), batch.cells, "cell_inner")));
}

Tensor Network::decoder_inputs(const Steps& steps, const Memory& memory, const Dropouts& dropouts) const {
  const Tensor source = last_source_(ops::block_mix(steps.sources, memory.entries, steps.entries));
  return ops::dropout(embed(steps.inputs, dropouts, "inputs") + source, steps.inputs.row_keys,
                      dropouts.units.at("inputs"));
}

// Returns logits, [steps, width]. The query's last columns are the weight of each flag at this step.
Tensor Network::score_entries(const Tensor& query, const Steps& steps, const Memory& memory) const {
  const int64_t width = steps.sources.size(1);
  const Tensor scores = ops::block_scores(query.narrow(1, 0, hidden_) * inverse_root(hidden_), memory.entries,
                                          steps.entries, width);
  return scores + ops::sum_flagged(query.narrow(1, hidden_, kFlags), steps.flags);
}

Network::DecoderOutput Network::attend(const Tensor& states, const Steps& steps, const Memory& memory,
                                       const Dropouts& dropouts) const {
  const auto drop = [&](const Tensor& values, std::string_view site) {
    return ops::dropout(values, steps.inputs.row_keys, dropouts.units.at(site));
  };
  const ops::AttentionOptions heads = attention_of(config_);
  const Tensor attended =
      ops::attend(history_query_(states), memory.entries, memory.entries, steps.history, heads);
  const Tensor state = drop(states, "states") + from_history_(drop(attended, "history"));
  const Tensor read =
      ops::block_mix(score_entries(reader_(state), steps, memory).softmax(1), memory.entries, steps.entries);
  const Tensor inner = drop(readout_in_(at::cat({state, read}, 1)).relu(), "readout_inner");
  const Tensor readout = readout_norm_(state + readout_out_(inner));

  const Tensor query = pointer_(readout);  // [steps, hidden + flags + 1]
  const Tensor generate = query.narrow(1, hidden_ + kFlags, 1) + kGenerateBias;
  return {at::cat({score_entries(query, steps, memory), generate}, 1).log_softmax(1),
          drop(readout, "readout")};
}

Network::DecoderOutput Network::teacher_force(const WeaveBatch& batch, const Memory& memory,
                                              const Dropouts& dropouts) const {
  const Tensor states =
      decoder_.run(decoder_inputs(batch.steps, memory, dropouts), batch.gold.timeline, memory.first_states);
  return attend(states, batch.steps, memory, dropouts);
}

Tensor Network::log_probabilities(const WeaveBatch& batch, const Dropouts& dropouts) const {
  const auto [routes, readout] = teacher_force(batch, encode(batch, dropouts), dropouts);
  const Tensor generated =
      ops::target_log_probabilities(readout, *words_.table, word_bias_, batch.gold.words);
  const Tensor generate = routes.narrow(1, batch.width, 1) + generated.unsqueeze(1);
  const Tensor gold = at::cat({routes.narrow(1, 0, batch.width), generate}, 1) + batch.route_mask;
  // Their logsumexp, by way of the softmax's one fused kernel.
  const Tensor likeliest = gold.detach().argmax(1, true);
  return (gold.gather(1, likeliest) - gold.log_softmax(1).gather(1, likeliest)).squeeze(1);
}

Network::DecoderOutput Network::advance(Tensor& states, const Steps& steps, const Memory& memory) const {
  states = decoder_.step(decoder_inputs(steps, memory, {}), states);
  return attend(states, steps, memory, {});
}

Tensor Network::vocabulary_logits(const Tensor& readout) const {
  return ops::linear(readout, *words_.table, word_bias_);
}

}  // namespace polymath::weave
