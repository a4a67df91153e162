#include "models/lm/network.hpp"

#include <ATen/ops/tensor.h>

#include <numeric>

#include "common/span.hpp"
#include "ops/rows.hpp"

namespace polymath::lm {
namespace {

/// Where each of `nodes` stands in `distinct`, which is sorted.
Ids places_in(const std::vector<int64_t>& distinct, std::span<const int64_t> nodes) {
  std::vector<int64_t> places;
  for (const int64_t node : nodes)
    places.push_back(std::ranges::lower_bound(distinct, node) - distinct.begin());
  return Ids(places);
}

std::vector<int64_t> distinct_among(std::span<const int64_t> nodes) {
  std::vector<int64_t> distinct(nodes.begin(), nodes.end());
  sort_distinct(distinct);
  return distinct;
}

}  // namespace

Network::Network(ParameterSet& parameters, const BaseModel& base, const Config& config)
    : architecture_(base.architecture()),
      micro_tokens_(config.micro_tokens),
      weights_(parameters, base, config),
      frequencies_(at::tensor(architecture_.frequencies).to(ops::runtime().device)) {
  const Shape table = {architecture_.vocabulary, architecture_.width};
  embeddings_ = weights_.add("model.embed_tokens.weight", table);
  for (int64_t layer = 0; layer < architecture_.layers; ++layer)
    layers_.push_back(make_layer(fmt::format("model.layers.{}.", layer)));
  final_norm_ = weights_.add("model.norm.weight", {architecture_.width});
  if (embeddings_.frozen.defined()) embeddings_.frozen = embeddings_.frozen.to(ops::runtime().device);
  output_ =
      ops::Projection(architecture_.ties_embeddings ? embeddings_ : weights_.add("lm_head.weight", table));
}

Network::Layer Network::make_layer(const std::string& prefix) {
  const Architecture& shape = architecture_;
  const int64_t queries = shape.heads * shape.head_width, keys = shape.key_heads * shape.head_width;
  const std::string attention = prefix + "self_attn.", feed_forward = prefix + "mlp.";
  const auto head_norm = [&](const char* name) {
    return shape.normalizes_heads ? weights_.add(attention + name, {shape.head_width}) : ops::Weights();
  };
  return {weights_.add(prefix + "input_layernorm.weight", {shape.width}),
          weights_.add_projection(attention, {{"q_proj", queries}, {"k_proj", keys}, {"v_proj", keys}},
                                  shape.width, shape.has_input_biases),
          head_norm("q_norm.weight"),
          head_norm("k_norm.weight"),
          weights_.add_projection(attention, {{"o_proj", shape.width}}, queries, shape.has_output_biases),
          weights_.add(prefix + "post_attention_layernorm.weight", {shape.width}),
          weights_.add_projection(feed_forward,
                                  {{"gate_proj", shape.feed_forward}, {"up_proj", shape.feed_forward}},
                                  shape.width, shape.has_feed_forward_biases),
          weights_.add_projection(feed_forward, {{"down_proj", shape.width}}, shape.feed_forward,
                                  shape.has_feed_forward_biases)};
}

Tensor Network::embed(const Ids& ids) const {
  if (embeddings_.trained != nullptr) return ops::embed(*embeddings_.trained, ids);
  return embeddings_.frozen.index_select(0, ids.tensor()).to(at::kFloat);
}

Tensor Network::normalize_heads(const Layer& layer, const Tensor& rows) const {
  if (!architecture_.normalizes_heads) return rows;
  const int64_t width = architecture_.head_width, keys = architecture_.key_heads * width;
  const auto normalize = [&](const Tensor& heads, const ops::Weights& gains) {
    return ops::rms_norm(heads.reshape({-1, width}), gains, architecture_.epsilon)
        .rows.reshape(heads.sizes());
  };
  const std::vector<Tensor> parts = rows.split_with_sizes({architecture_.heads * width, keys, keys}, 1);
  return at::cat({normalize(parts[0], layer.query_norm), normalize(parts[1], layer.key_norm), parts[2]}, 1);
}

Tensor Network::read(const TokenTree& tree, int64_t first, int64_t end, std::span<const int64_t> wanted,
                     KeyValueCache* cache) const {
  const ops::Heads heads{architecture_.heads, architecture_.key_heads, architecture_.head_width};
  std::vector<int64_t> nodes(end - first);
  std::iota(nodes.begin(), nodes.end(), first);
  auto plan = std::make_shared<const ops::AttentionPlan>(tree.parents().first(end), first, nodes);
  const Tensor angles =
      Ids(tree.positions().subspan(first, nodes.size())).tensor().to(at::kFloat).outer(frequencies_);
  const ops::Angles rotation{angles.cos(), angles.sin()};

  Tensor states = embed(Ids(tree.ids().subspan(first, nodes.size())));
  for (size_t index = 0; index < layers_.size(); ++index) {
    const Layer& layer = layers_[index];
    Tensor rows = layer.attention_in(ops::rms_norm(states, layer.attention_norm, architecture_.epsilon));
    rows = ops::rotate(normalize_heads(layer, rows), heads.queries + heads.keys, rotation);
    const Tensor cached = cache != nullptr ? cache->layers[index].slice(0, 0, end) : Tensor();
    if (cached.defined()) cached.slice(0, first).copy_(rows.slice(1, heads.queries * heads.width));
    // Of the last layer, the other nodes give only their keys and values.
    if (index + 1 == layers_.size() && wanted.size() < nodes.size()) {
      if (wanted.empty()) return ops::empty({0, architecture_.width});
      plan = std::make_shared<const ops::AttentionPlan>(tree.parents().first(end), first, wanted);
      states = ops::take_rows(states, plan->query_rows());
    }
    states = layer.attention_out({ops::attend_in_tree(rows, cached, heads, plan)}, states);
    rows = layer.feed_forward_in(ops::rms_norm(states, layer.feed_forward_norm, architecture_.epsilon));
    states = layer.feed_forward_out(ops::swiglu(rows), states);
  }
  return states;
}

Tensor Network::states(const TokenTree& tree, std::span<const int64_t> wanted) const {
  const std::vector<int64_t> distinct = distinct_among(wanted);
  return ops::take_rows(read(tree, 0, tree.size(), distinct, nullptr), places_in(distinct, wanted));
}

Tensor Network::states(const TokenTree& tree, std::span<const int64_t> wanted, KeyValueCache& cache) const {
  const at::NoGradGuard no_gradient;
  cache.layers.resize(layers_.size());
  for (Tensor& layer : cache.layers) {
    if (layer.defined() && layer.size(0) >= tree.size()) continue;
    const int64_t room = tree.size() + tree.size() / 4 + 64;
    const Tensor larger = ops::empty({room, 2 * architecture_.key_heads * architecture_.head_width});
    if (layer.defined()) larger.slice(0, 0, cache.nodes).copy_(layer.slice(0, 0, cache.nodes));
    layer = larger;
  }
  const std::vector<int64_t> distinct = distinct_among(wanted);
  std::vector<Tensor> parts;
  while (cache.nodes < tree.size()) {
    const int64_t first = std::exchange(cache.nodes, std::min(tree.size(), cache.nodes + micro_tokens_));
    const std::span own(std::ranges::lower_bound(distinct, first),
                        std::ranges::lower_bound(distinct, cache.nodes));
    parts.push_back(read(tree, first, cache.nodes, own, &cache));
  }
  return ops::take_rows(at::cat(parts), places_in(distinct, wanted));
}

Tensor Network::logits(const Tensor& states) const {
  return output_(ops::rms_norm(states, final_norm_, architecture_.epsilon));
}

}  // namespace polymath::lm
