#include "models/kokhan/model.hpp"

#include "common/errors.hpp"
#include "ops/attention.hpp"
#include "ops/dropout.hpp"
#include "ops/rows.hpp"

namespace polymath::kokhan {
namespace {

std::vector<std::vector<EdgeType>> edge_groups_of(const Config& config) {
  std::vector<std::vector<EdgeType>> groups;
  for (const auto& [type, on] : {std::pair(kIntraKb, config.intra_edges),
                                 {kInterKb, config.inter_edges},
                                 {kDialogueKb, config.dialogue_edges}}) {
    if (!on) continue;
    if (groups.empty() || !config.homogeneous) groups.emplace_back();
    groups.back().push_back(type);
  }
  return groups;
}

}  // namespace

std::shared_ptr<Model> Config::build(const Lexicon& lexicon) const {
  if (hidden % heads != 0) refuse("model.hidden = {} must be a multiple of model.heads = {}", hidden, heads);
  return std::make_shared<KokHan>(*this, lexicon);
}

KokHan::KokHan(const Config& config, const Lexicon& lexicon)
    : WordModel(lexicon), config_(config), symbols_(lexicon), edge_groups_(edge_groups_of(config_)) {
  const int64_t hidden = config_.hidden;
  embedding_ = Embedding(parameters_, "word", symbols_.size(), hidden);
  forward_gru_ = Gru(parameters_, "history_gru.ahead", "_l0", hidden, hidden);
  backward_gru_ = Gru(parameters_, "history_gru.back", "_l0", hidden, hidden);
  self_attention_ = Linear(parameters_, "self_attention", hidden, 3 * hidden, Bias::kYes);
  history_out_ = Linear(parameters_, "history_out", 3 * hidden, hidden, Bias::kYes);
  summary_ = Linear(parameters_, "summary", hidden, 1, Bias::kYes);
  history_node_ = Linear(parameters_, "history_node", hidden, hidden, Bias::kYes);
  for (size_t table = 0; table < std::max<size_t>(1, lexicon.tables.words().size()); ++table)
    table_nodes_.emplace_back(parameters_, fmt::format("table_nodes.{}", table), hidden, hidden, Bias::kYes);
  constexpr std::array kEdgeNames = {"intra_kb", "inter_kb", "dialogue_kb"};
  layers_.resize(config_.layers);
  for (size_t layer = 0; layer < layers_.size(); ++layer) {
    for (const auto& group : edge_groups_) {
      const std::string name =
          fmt::format("graph.{}.types.{}", layer, config_.homogeneous ? "all" : kEdgeNames[group.front()]);
      layers_[layer].push_back({Linear(parameters_, name + ".message", hidden, hidden, Bias::kNo),
                                Linear(parameters_, name + ".score", hidden, 2 * config_.heads, Bias::kNo),
                                Linear(parameters_, name + ".out", hidden, hidden, Bias::kNo)});
    }
  }
  decoder_ = Gru(parameters_, "decoder", "_l0", hidden, hidden);
  generator_ = Linear(parameters_, "generator", hidden, symbols_.size(), Bias::kYes);
  parameters_.allocate();
}

Meaning KokHan::meaning_of(const Parameter& parameter) const {
  for (size_t table = 0; table < lexicon_.tables.words().size(); ++table) {
    const std::string& name = lexicon_.tables.words()[table];
    if (&parameter == table_nodes_[table].weight) return {"weight of the table " + name};
    if (&parameter == table_nodes_[table].bias) return {"bias of the table " + name};
  }
  if (&parameter != embedding_.table && &parameter != generator_.weight && &parameter != generator_.bias)
    return {parameter.name()};
  RowNames rows;
  rows.add("word", lexicon_.words).add("tag", lexicon_.tags).add("table", lexicon_.tables);
  return {parameter.name(), rows.add("mark", symbols_.size() - std::ssize(rows.all)).all};
}

// Multiplications, roughly, in units of the width.
double KokHan::cost(const IndexEntry& sample) const {
  const int64_t hidden = config_.hidden;
  const int64_t history = std::min<int64_t>(sample.history_words, config_.history_words);
  return static_cast<double>(
      history * (17 * hidden + 2 * history) + sample.cells * hidden * (2 + 4 * config_.layers) +
      std::min<int64_t>(sample.response_words + 1, config_.response_words) * (7 * hidden + symbols_.size()));
}

KokHan::Memory KokHan::encode(const KokHanBatch& batch, const Dropout& dropout) const {
  const KokHanBatch::History& history = batch.history;
  const Tensor words = ops::dropout(embedding_(history.symbols, 4), history.row_keys, dropout.at("history"));
  const std::vector<Tensor> parts = self_attention_(words).chunk(3, 1);
  const float scale = 1 / std::sqrt(static_cast<float>(config_.hidden));
  const Tensor attended =
      ops::attend(parts[0], parts[1], parts[2], self_blocks(history.spans), {.scale = scale});
  const Tensor joined = at::cat(
      {forward_gru_.run(words, history.forward), backward_gru_.run(words, history.backward), attended},
      1);  // 2: [words, 3 hidden]

  // Equations 6 and 7 are linear in the projection of equation 2. So it is folded into their query and
  // applied to their sum, and only the few words that are nodes go through it themselves. A bias on every
  // score changes no weight.
  const auto samples = count_of(history.spans);
  const Tensor query = summary_.weight->tracked().mm(history_out_.weight->tracked()).expand({samples, -1});
  Blocks whole_history;
  for (int32_t sample = 0; sample < samples; ++sample)
    whole_history.push_back({{sample, sample + 1}, history.spans[sample]});
  Memory memory{.first_state = history_out_(ops::attend(query, joined, joined, whole_history)).tanh()};
  if (batch.candidates.longest == 0) return memory;

  const Tensor context = history_out_(ops::take_rows(joined, history.node_words));
  std::vector<Tensor> nodes = encode_tables(batch.tables, dropout);
  nodes.insert(nodes.begin(), history_node_(context + ops::take_rows(words, history.node_words)));  // 3
  memory.candidates = ops::take_rows(pass_messages(at::cat(nodes), batch, dropout, memory.edge_scores),
                                     batch.candidates.nodes);
  return memory;
}

// Equation 4.
std::vector<Tensor> KokHan::encode_tables(const KokHanBatch::Tables& tables, const Dropout& dropout) const {
  const Tensor bags = ops::dropout(embedding_(tables.symbols, 3), tables.row_keys, dropout.at("tables"));
  std::vector<Tensor> nodes = bags.split_with_sizes(tables.sizes);
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (tables.functions[index] != Graph::kUnseenTable) {
      nodes[index] = table_nodes_[tables.functions[index]](nodes[index]);
      continue;
    }
    Tensor sum = ops::zeros({});
    for (const Linear& function : table_nodes_) sum = sum + function(nodes[index]);
    nodes[index] = sum / std::ssize(table_nodes_);
  }
  return nodes;
}

// Equation 5, added to the node's own state. The softmax is the mean over the neighbours.
Tensor KokHan::pass_messages(Tensor nodes, const KokHanBatch& batch, const Dropout& dropout,
                             std::vector<Tensor>& scores) const {
  scores.resize(edge_groups_.size());
  for (int64_t layer = 0; layer < std::ssize(layers_); ++layer) {
    const Tensor dropped = ops::dropout(nodes, batch.node_keys, dropout.at("graph").at(layer));
    for (size_t group = 0; group < edge_groups_.size(); ++group) {
      const EdgeList& edges = batch.edges[group];
      if (edges.nodes.empty()) continue;
      const EdgeAttention& attention = layers_[layer][group];
      const Tensor own = edges.nodes.take(dropped);
      const Tensor messages = attention.message(own);
      scores[group] = attention.score(own);
      const Tensor aggregated = ops::attend_along_edges(messages, scores[group], edges);
      nodes = ops::add_rows(nodes, edges.nodes.rows(), attention.out(at::elu(aggregated)));
    }
  }
  return nodes;
}

Tensor KokHan::log_probabilities(const Batch& any_batch, std::optional<uint64_t> dropout_key) const {
  const auto& batch = dynamic_cast<const KokHanBatch&>(any_batch);
  const Targets& sketch = batch.sketch;
  const Dropout dropout = dropout_key ? Dropout(config_.dropout, *dropout_key) : Dropout();
  const Memory memory = encode(batch, dropout);

  const Tensor inputs = ops::dropout(embedding_(sketch.inputs), sketch.row_keys, dropout.at("input"));
  const Tensor states = decoder_.run(inputs, sketch.timeline, memory.first_state);  // 8: [targets, hidden]
  Tensor words = ops::target_log_probabilities(ops::dropout(states, sketch.row_keys, dropout.at("output")),
                                               *generator_.weight, generator_.bias, sketch.words);  // 9
  const KokHanBatch::Entities& entities = batch.entities;
  if (entities.blocks.empty()) return words;

  const Tensor pointer = ops::block_scores(ops::take_rows(states, entities.rows), memory.candidates,
                                           entities.blocks, batch.candidates.longest)
                             .log_softmax(1);  // 10: [tags, longest]
  const Tensor wrong = entities.is_wrong.tensor().view(pointer.sizes()) != 0;
  return words.index_add(0, entities.rows.tensor(), pointer.masked_fill(wrong, kMasked).logsumexp(1));
}

}  // namespace polymath::kokhan
