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
std::vector<HeatMap> Weave::heat_maps(const Batch& any_batch) const {
  const auto& batch = dynamic_cast<const WeaveBatch&>(any_batch);
  const Scene& scene = batch.scenes.front();
  if (scene.rows.empty() || !recipe_.graph) return {};
  const Sample& sample = batch.samples.front();
  const auto spell = [&](Word word) {
    return std::string(word == Scene::kNone ? "·" : sample.dialogue->spelling(word));
  };
  const at::NoGradGuard no_gradient;
  const Network::Memory memory = members_.front().encode(batch, {});
  const Tensor pointer = members_.front().follow_gold(batch, memory, {}).routes.exp();

  HeatMap within{"Within a row: how it weighs its cells"};
  HeatMap across{"Across rows: where each word of the gold response points"};
  HeatMap dialogue{"From rows to the dialogue"};
  std::vector<Tensor> by_row;
  for (int64_t row = 0; row < std::ssize(scene.rows); ++row) {
    const Span cells = scene.rows[row].cells;
    dialogue.rows.push_back(spell(scene.cells[cells.begin].word));
    by_row.push_back(pointer.narrow(1, std::ssize(scene.tokens) + cells.begin, cells.size()).sum(1));
  }
  across.columns = dialogue.rows;
  for (const auto& token : sample.response()) across.rows.push_back(spell(token.word));
  across.rows.resize(std::min(std::ssize(across.rows), batch.targets));
  const Tensor pointed = at::stack(by_row, 1);
  across.weights = values_of(pointed.narrow(0, 0, std::ssize(across.rows)));

  const auto chosen = pointed.sum(0).argmax().item<int64_t>();
  const Span cells = scene.rows[chosen].cells;
  within.columns = {dialogue.rows[chosen]};
  for (const Scene::Cell& cell : slice(scene.cells, cells))
    within.rows.push_back(cell.column.empty() ? spell(cell.word)
                                              : fmt::format("{}: {}", cell.column, spell(cell.word)));
  within.weights = values_of(attention(memory.cell_queries.narrow(0, chosen, 1),
                                       memory.cells.narrow(0, cells.begin, cells.size()), recipe_.heads));

  const Span history = scene.sequences.front();
  for (const Scene::Token& token : slice(scene.tokens, history))
    dialogue.columns.push_back(spell(token.word));
  dialogue.weights =
      values_of(attention(memory.token_queries, memory.tokens.narrow(0, 0, history.size()), recipe_.heads));
  return {within, across, dialogue};
}

}  // namespace polymath::weave
