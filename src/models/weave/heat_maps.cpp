#include <fmt/core.h>

#include <cmath>

#include "models/weave/model.hpp"

namespace polymath::weave {
namespace {

/// [queries, keys], averaged over the heads.
Tensor attention(const Tensor& queries, const Tensor& keys, int64_t heads) {
  const auto by_head = [&](const Tensor& rows) { return rows.unflatten(1, {heads, -1}).transpose(0, 1); };
  const double depth = static_cast<double>(keys.size(1)) / static_cast<double>(heads);
  return (by_head(queries).bmm(by_head(keys).mT()) / std::sqrt(depth)).softmax(2).mean(0);
}

std::vector<float> values_of(const Tensor& weights) {
  const Tensor host = weights.cpu().contiguous();
  return {ops::floats(host), ops::floats(host) + host.numel()};
}

}  // namespace

// Those of the first member, for the three ways in which KoK-HAN's Figure 3 joins the input.
std::vector<HeatMap> Weave::heat_maps(const Sample& sample) const {
  const auto any_batch = collate_with_targets({sample});
  const auto& batch = dynamic_cast<const WeaveBatch&>(*any_batch);
  const EncoderInput& input = batch.inputs.front();
  if (input.rows.empty() || !config_.graph) return {};
  const auto spell = [&](Word word) {
    return std::string(word == EncoderInput::kNone ? "·" : sample.context.spelling(word));
  };
  const at::NoGradGuard no_gradient;
  const Network::Memory memory = members_.front().encode(batch, {});
  const Tensor pointer = members_.front().teacher_force(batch, memory, {}).routes.exp();

  HeatMap within{"Within a row: how it weighs its cells"};
  HeatMap across{"Across rows: where each word of the gold response points"};
  HeatMap dialogue{"From rows to the dialogue"};
  std::vector<Tensor> by_row;
  for (int64_t row = 0; row < std::ssize(input.rows); ++row) {
    const Span cells = input.rows[row].cells;
    dialogue.rows.push_back(spell(input.cells[cells.begin].word));
    by_row.push_back(pointer.narrow(1, std::ssize(input.tokens) + cells.begin, cells.size()).sum(1));
  }
  across.columns = dialogue.rows;
  for (const auto& token : sample.response.tokens) across.rows.push_back(token.text);
  across.rows.resize(std::min(std::ssize(across.rows), batch.targets));
  const Tensor pointed = at::stack(by_row, 1);
  across.weights = values_of(pointed.narrow(0, 0, std::ssize(across.rows)));

  const auto chosen = pointed.sum(0).argmax().item<int64_t>();
  const Span cells = input.rows[chosen].cells;
  within.columns = {dialogue.rows[chosen]};
  for (const EncoderInput::Cell& cell : slice(input.cells, cells))
    within.rows.push_back(cell.column.empty() ? spell(cell.word)
                                              : fmt::format("{}: {}", cell.column, spell(cell.word)));
  within.weights = values_of(attention(memory.cell_queries.narrow(0, chosen, 1),
                                       memory.cells.narrow(0, cells.begin, cells.size()), config_.heads));

  const Span history = input.sequences.front();
  for (const EncoderInput::Token& token : slice(input.tokens, history))
    dialogue.columns.push_back(spell(token.word));
  dialogue.weights =
      values_of(attention(memory.token_queries, memory.tokens.narrow(0, 0, history.size()), config_.heads));
  return {within, across, dialogue};
}

}  // namespace polymath::weave
