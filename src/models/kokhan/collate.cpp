#include <algorithm>
#include <map>

#include "models/kokhan/model.hpp"
#include "ops/mask.hpp"

namespace polymath::kokhan {
namespace {

class NodeLayout {
 public:
  explicit NodeLayout(KokHanBatch& batch) : batch_(batch) {
    for (const Graph& graph : batch.graphs) numbers_.emplace_back(graph.nodes.size(), -1);
    add_history();
    add_tables();
    batch.node_keys = Ids(node_keys_);
  }

  Numbering numbers() && { return std::move(numbers_); }

 private:
  int64_t key_of(size_t sample, int32_t node) const {
    return Dropout::row_key(batch_.contexts[sample].sample, node);
  }

  void number(size_t sample, int32_t node) {
    numbers_[sample][node] = static_cast<int32_t>(node_keys_.size());
    node_keys_.push_back(key_of(sample, node));
  }

  void add_history() {
    std::vector<int64_t> symbols, keys, node_words;
    KokHanBatch::History& history = batch_.history;
    for (size_t sample = 0; sample < batch_.graphs.size(); ++sample) {
      const Graph& graph = batch_.graphs[sample];
      const auto begin = static_cast<int32_t>(keys.size());
      history.spans.push_back({begin, begin + graph.history_words});
      for (int32_t word = 0; word < graph.history_words; ++word) {
        const Graph::Node& node = graph.nodes[word];
        symbols.insert(symbols.end(), node.symbols.begin(), node.symbols.end());
        keys.push_back(key_of(sample, word));
        if (node.value == Graph::kNoValue) continue;
        node_words.push_back(begin + word);
        number(sample, word);
      }
    }
    history = {history.spans,
               Ids(symbols),
               Ids(keys),
               Timeline(history.spans),
               Timeline(history.spans, Timeline::kBackward),
               Ids(node_words)};
  }

  void add_tables() {
    std::map<int32_t, std::vector<std::pair<size_t, int32_t>>> by_function;
    for (size_t sample = 0; sample < batch_.graphs.size(); ++sample) {
      const Graph& graph = batch_.graphs[sample];
      for (int32_t node = graph.history_words; node < std::ssize(graph.nodes); ++node) {
        by_function[graph.nodes[node].table].emplace_back(sample, node);
      }
    }
    std::vector<int64_t> symbols, keys;
    for (const auto& [function, members] : by_function) {
      batch_.tables.functions.push_back(function);
      batch_.tables.sizes.push_back(std::ssize(members));
      for (const auto& [sample, node] : members) {
        const auto& bag = batch_.graphs[sample].nodes[node].symbols;
        symbols.insert(symbols.end(), bag.begin(), bag.begin() + 3);
        keys.push_back(key_of(sample, node));
        number(sample, node);
      }
    }
    batch_.tables.symbols = Ids(symbols);
    batch_.tables.row_keys = Ids(keys);
  }

  KokHanBatch& batch_;
  Numbering numbers_;
  std::vector<int64_t> node_keys_;
};

EdgeList join_edges(const KokHanBatch& batch, const std::vector<EdgeType>& types) {
  const Numbering& numbers = batch.node_numbers;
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
  const Numbering& numbers = batch.node_numbers;
  KokHanBatch::Candidates& candidates = batch.candidates;
  std::vector<int64_t> nodes;
  for (size_t sample = 0; sample < batch.graphs.size(); ++sample) {
    const auto begin = static_cast<int32_t>(nodes.size());
    for (size_t node = 0; node < numbers[sample].size(); ++node) {
      if (batch.graphs[sample].nodes[node].value == Graph::kNoValue) continue;
      nodes.push_back(numbers[sample][node]);
      candidates.details.push_back(&batch.graphs[sample].nodes[node]);
    }
    candidates.spans.push_back({begin, static_cast<int32_t>(nodes.size())});
    candidates.longest = std::max<int64_t>(candidates.longest, candidates.spans.back().size());
  }
  candidates.nodes = Ids(nodes);
}

}  // namespace

void KokHan::add_targets(Batch& any_batch, std::span<const Response> responses) const {
  auto& batch = dynamic_cast<KokHanBatch&>(any_batch);
  std::vector<std::vector<Targets::Target>> sketches(responses.size());
  for (size_t sample = 0; sample < sketches.size(); ++sample) {
    const Graph& graph = batch.graphs[sample];
    for (const auto& [text, word] : responses[sample].tokens) {
      const int64_t symbol = graph.tag_for(word) != kPad ? graph.tag_for(word) : symbols_.word(text);
      sketches[sample].push_back({symbol, symbol});
    }
    // An entity that no cell spells stays a plain word of the sketch, with no pointer loss.
    batch.unreachable_entities += std::ranges::count(
        responses[sample].entities, kPad, [&](const auto& entity) { return graph.tag_for(entity.word); });
  }
  batch.sketch = Targets(batch.contexts, std::move(sketches), config_.response_words);
  batch.targets = batch.sketch.size();
  batch.unknown_targets = batch.sketch.unknown();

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
  for (const Context& context : batch->contexts)
    batch->graphs.emplace_back(context, symbols_, config_.history_words);
  batch->node_numbers = NodeLayout(*batch).numbers();
  for (const auto& types : edge_groups_) batch->edges.push_back(join_edges(*batch, types));
  add_candidates(*batch);
  return batch;
}

}  // namespace polymath::kokhan
