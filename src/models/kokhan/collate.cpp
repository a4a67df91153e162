#include <algorithm>
#include <map>

#include "models/kokhan/model.hpp"
#include "ops/dropout.hpp"

namespace polymath::kokhan {
namespace {

/// Gives a node the next number in the batch, and appends its dropout key.
void number_node(KokHanBatch& batch, size_t sample, int32_t node, std::vector<int64_t>& node_keys) {
  batch.node_numbers[sample][node] = count_of(node_keys);
  node_keys.push_back(Dropout::row_key(batch.contexts[sample].sample, node));
}

KokHanBatch::History join_histories(KokHanBatch& batch, std::vector<int64_t>& node_keys) {
  std::vector<Span> spans;
  std::vector<int64_t> symbols, keys, node_words;
  for (size_t sample = 0; sample < batch.graphs.size(); ++sample) {
    for (int32_t word = 0; word < batch.graphs[sample].history_words; ++word) {
      const Graph::Node& node = batch.graphs[sample].nodes[word];
      if (node.value != Graph::kNoValue) {
        node_words.push_back(std::ssize(keys));
        number_node(batch, sample, word, node_keys);
      }
      symbols.insert(symbols.end(), node.symbols.begin(), node.symbols.end());
      keys.push_back(Dropout::row_key(batch.contexts[sample].sample, word));
    }
    append_span(spans, keys);
  }
  return {spans,          Ids(symbols), Ids(keys), Timeline(spans), Timeline(spans, Timeline::kBackward),
          Ids(node_words)};
}

KokHanBatch::Tables join_tables(KokHanBatch& batch, std::vector<int64_t>& node_keys) {
  std::map<int32_t, std::vector<std::pair<size_t, int32_t>>> by_function;
  for (size_t sample = 0; sample < batch.graphs.size(); ++sample) {
    const Graph& graph = batch.graphs[sample];
    for (int32_t node = graph.history_words; node < std::ssize(graph.nodes); ++node)
      by_function[graph.nodes[node].table].emplace_back(sample, node);
  }
  const size_t first = node_keys.size();
  std::vector<int32_t> functions;
  std::vector<int64_t> symbols, sizes;
  for (const auto& [function, members] : by_function) {
    functions.push_back(function);
    sizes.push_back(std::ssize(members));
    for (const auto& [sample, node] : members) {
      const auto& bag = batch.graphs[sample].nodes[node].symbols;
      symbols.insert(symbols.end(), bag.begin(), bag.begin() + 3);
      number_node(batch, sample, node, node_keys);
    }
  }
  return {Ids(symbols), Ids(std::span(node_keys).subspan(first)), functions, sizes};
}

EdgeList join_edges(const KokHanBatch& batch, const std::vector<EdgeType>& types) {
  const auto& numbers = batch.node_numbers;
  std::vector<Edge> edges;
  for (size_t sample = 0; sample < batch.graphs.size(); ++sample) {
    for (const EdgeType type : types) {
      for (const auto [source, target] : batch.graphs[sample].edges[type])
        edges.push_back({numbers[sample][source], numbers[sample][target]});
    }
  }
  return {edges, batch.node_keys.size()};
}

void add_candidates(KokHanBatch& batch) {
  const auto& numbers = batch.node_numbers;
  KokHanBatch::Candidates& candidates = batch.candidates;
  std::vector<int64_t> nodes;
  for (size_t sample = 0; sample < batch.graphs.size(); ++sample) {
    for (size_t node = 0; node < numbers[sample].size(); ++node) {
      if (batch.graphs[sample].nodes[node].value == Graph::kNoValue) continue;
      nodes.push_back(numbers[sample][node]);
      candidates.details.push_back(&batch.graphs[sample].nodes[node]);
    }
    append_span(candidates.spans, nodes);
    candidates.longest = std::max<int64_t>(candidates.longest, candidates.spans.back().size());
  }
  candidates.nodes = Ids(nodes);
}

}  // namespace

void KokHan::add_targets(Batch& any_batch, std::span<const Response> responses) const {
  auto& batch = dynamic_cast<KokHanBatch&>(any_batch);
  batch.sketch =
      make_targets(batch, responses, config_.response_words, [&](int64_t sample, const auto& token) {
        const int64_t tag = batch.graphs[sample].tag_for(token.word);
        const int64_t symbol = tag != kPad ? tag : symbols_.word(token.text);
        return TargetIds{symbol, symbol};
      });
  for (size_t sample = 0; sample < responses.size(); ++sample) {
    const Graph& graph = batch.graphs[sample];
    // An entity that no cell spells stays a plain word of the sketch, with no pointer loss.
    batch.unreachable_entities += std::ranges::count(
        responses[sample].entities, kPad, [&](const auto& entity) { return graph.tag_for(entity.word); });
  }

  std::vector<int64_t> rows, owners, is_wrong;
  for (int64_t row = 0; row < batch.targets; ++row) {
    if (batch.sketch.words[row] < symbols_.first_tag()) continue;
    const int64_t sample = batch.sketch.samples[row];
    const Word entity = responses[sample].tokens[row - batch.sketch.spans[sample].begin].word;
    rows.push_back(row);
    owners.push_back(sample);
    for (const Graph::Node* node : slice(batch.candidates.details, batch.candidates.spans[sample]))
      is_wrong.push_back(node->value != entity ? 1 : 0);
    is_wrong.resize(rows.size() * batch.candidates.longest, 1);
  }
  batch.entities = {Ids(rows), Lookup(owners, batch.candidates.spans).blocks, Ids(is_wrong)};
}

std::unique_ptr<Batch> KokHan::collate(std::vector<Context> contexts) const {
  auto batch = std::make_unique<KokHanBatch>();
  batch->contexts = std::move(contexts);
  for (const Context& context : batch->contexts) {
    const Graph& graph = batch->graphs.emplace_back(context, symbols_, config_.history_words);
    batch->node_numbers.emplace_back(graph.nodes.size(), -1);
  }
  std::vector<int64_t> node_keys;
  batch->history = join_histories(*batch, node_keys);
  batch->tables = join_tables(*batch, node_keys);
  batch->node_keys = Ids(node_keys);
  for (const auto& types : edge_groups_) batch->edges.push_back(join_edges(*batch, types));
  add_candidates(*batch);
  return batch;
}

}  // namespace polymath::kokhan
