#include "bench/twin_batches.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "models/kokhan/batch.hpp"
#include "models/mske/batch.hpp"

namespace polymath::bench {
namespace {

using Tensors = std::map<std::string, Tensor>;

Tensor to_tensor(std::span<const int64_t> values) { return Ids(values).tensor().cpu(); }

/// [spans, longest, ...] from [rows, ...], padded with zeros and at least one long.
Tensor pad(const Tensor& rows, const std::vector<Span>& spans) {
  std::vector<int64_t> shape = rows.sizes().vec();
  shape.front() = std::max(1, std::ranges::max(spans, {}, &Span::size).size());
  shape.insert(shape.begin(), std::ssize(spans));
  Tensor padded = at::zeros(shape, at::kLong);
  for (int64_t index = 0; index < std::ssize(spans); ++index) {
    padded[index]
        .narrow(0, 0, spans[index].size())
        .copy_(rows.slice(0, spans[index].begin, spans[index].end));
  }
  return padded;
}

Tensors convert(const mske::MskeBatch& batch) {
  if (batch.references.size() != 4) refuse("the twin has no ablations");
  const auto words = [&](size_t reference) {
    const mske::Entries& entries = batch.references[reference];
    const int64_t samples = std::ssize(entries.spans);
    return entries.empty() ? at::zeros({samples, 1}, at::kLong)
                           : entries.columns.tensor().view({samples, -1});
  };
  const auto feature = [&](size_t reference, size_t index) {
    return pad(batch.references[reference].features[index].tensor(), batch.references[reference].spans);
  };
  return {{"history", words(0)},
          {"triple_word", words(1)},
          {"head", feature(1, 0)},
          {"relation", feature(1, 1)},
          {"tail", feature(1, 2)},
          {"text", words(2)},
          {"infobox_word", words(3)},
          {"infobox_key", feature(3, 0)},
          {"infobox_field", feature(3, 2)},
          {"infobox_offset", feature(3, 3)},
          {"response", pad(batch.gold.words.tensor(), batch.gold.spans)}};
}

Tensors convert(const kokhan::KokHanBatch& batch, std::span<const Sample> samples) {
  std::vector<int64_t> cells, cell_tables, nodes, values, entities;
  std::vector<Span> spans;
  std::array<std::vector<int64_t>, kokhan::kEdgeTypes> edges;
  const int64_t all_words = batch.history.row_keys.size();
  for (size_t sample = 0; sample < batch.graphs.size(); ++sample) {
    const kokhan::Graph& graph = batch.graphs[sample];
    const auto first = static_cast<int32_t>(nodes.size());
    for (int32_t index = 0; index < std::ssize(graph.nodes); ++index) {
      const kokhan::Graph::Node& node = graph.nodes[index];
      values.push_back(node.value + 1);
      nodes.push_back(index < graph.history_words ? batch.history.spans[sample].begin + index
                                                  : all_words + std::ssize(cell_tables));
      if (index < graph.history_words) continue;
      cells.insert(cells.end(), node.symbols.begin(), node.symbols.begin() + 3);
      cell_tables.push_back(node.table);
    }
    spans.push_back({first, static_cast<int32_t>(nodes.size())});
    for (size_t type = 0; type < edges.size(); ++type) {
      for (const Edge& edge : graph.edges[type])
        edges[type].insert(edges[type].end(), {nodes[first + edge.source], nodes[first + edge.target]});
    }
    const auto& response = samples[sample].response.tokens;
    for (int32_t position = 0; position < batch.sketch.spans[sample].size(); ++position) {
      entities.push_back(position < std::ssize(response) ? response[position].word + 1 : 0);
    }
  }
  const auto pairs = [&](size_t type) {
    return to_tensor(edges[type]).view({std::ssize(edges[type]) / 2, 2}).t();
  };
  return {{"history", pad(batch.history.symbols.tensor().view({-1, 4}), batch.history.spans)},
          {"cells", to_tensor(cells).view({std::ssize(cell_tables), 3})},
          {"cell_table", to_tensor(cell_tables)},
          {"intra_kb", pairs(kokhan::kIntraKb)},
          {"inter_kb", pairs(kokhan::kInterKb)},
          {"dialogue_kb", pairs(kokhan::kDialogueKb)},
          {"nodes", pad(to_tensor(nodes), spans)},
          {"node_value", pad(to_tensor(values), spans)},
          {"sketch", pad(batch.sketch.words.tensor(), batch.sketch.spans)},
          {"entity", pad(to_tensor(entities), batch.sketch.spans)}};
}

}  // namespace

std::map<std::string, Tensor> to_twin_batch(const Batch& batch, std::span<const Sample> samples) {
  if (const auto* mske_batch = dynamic_cast<const mske::MskeBatch*>(&batch)) return convert(*mske_batch);
  if (const auto* kokhan_batch = dynamic_cast<const kokhan::KokHanBatch*>(&batch))
    return convert(*kokhan_batch, samples);
  refuse("this model has no twin");
}

}  // namespace polymath::bench
