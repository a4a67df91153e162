#pragma once

#include <span>
#include <vector>

#include "models/lm/token_tree.hpp"
#include "models/lm/weights.hpp"
#include "ops/tree_attention.hpp"

namespace polymath::lm {

/// The keys and values of a tree's first nodes, layer by layer.
struct KeyValueCache {
  int64_t nodes = 0;
  std::vector<Tensor> layers;  ///< with rows to spare
};

/// A decoder of Llama's family.
class Network {
 public:
  /// The arguments must outlive it.
  Network(ParameterSet& parameters, const BaseModel& base, const Config& config);

  const WeightTable& weights() const { return weights_; }

  /// The final states of the nodes `wanted`, which may repeat: [wanted, width].
  Tensor states(const TokenTree& tree, std::span<const int64_t> wanted) const;
  /// The same without a gradient, a few nodes at a time. It reads, and can want, only those that the cache
  /// lacks.
  Tensor states(const TokenTree& tree, std::span<const int64_t> wanted, KeyValueCache& cache) const;
  /// Of the token after each: [states, vocabulary].
  Tensor logits(const Tensor& states) const;

 private:
  struct Layer {
    ops::Weights attention_norm;
    ops::Projection attention_in;  ///< queries, keys and values
    ops::Weights query_norm, key_norm;
    ops::Projection attention_out;
    ops::Weights feed_forward_norm;
    ops::Projection feed_forward_in;  ///< gates and values
    ops::Projection feed_forward_out;
  };

  Layer make_layer(const std::string& prefix);
  Tensor embed(const Ids& ids) const;
  Tensor normalize_heads(const Layer& layer, const Tensor& rows) const;
  /// Reads the nodes from `first` to `end`. Those wanted are among them, distinct and in order.
  Tensor read(const TokenTree& tree, int64_t first, int64_t end, std::span<const int64_t> wanted,
              KeyValueCache* cache) const;

  const Architecture& architecture_;
  int64_t micro_tokens_;
  WeightTable weights_;
  Tensor frequencies_;
  ops::Weights embeddings_;
  std::vector<Layer> layers_;
  ops::Weights final_norm_;
  ops::Projection output_;
};

}  // namespace polymath::lm
