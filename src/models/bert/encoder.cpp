#include "models/bert/encoder.hpp"

#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/stack.h>

#include "common/errors.hpp"
#include "models/stored_tensor.hpp"

namespace polymath::bert {

Encoder::Encoder(const std::string& folder_or_name)
    : files_(folder_or_name),
      words_(load("embeddings.word_embeddings.weight", {files_.vocabulary, files_.width})),
      positions_(load("embeddings.position_embeddings.weight", {files_.positions, files_.width})),
      segments_(load("embeddings.token_type_embeddings.weight", {files_.segments, files_.width})),
      embedding_norm_(load_norm("embeddings.LayerNorm")),
      is_electra_(files_.has("classifier.out_proj.weight")) {
  const int64_t width = files_.width;
  for (int64_t layer = 0; layer < files_.layers; ++layer) {
    const std::string own = fmt::format("encoder.layer.{}.", layer), self = own + "attention.self.";
    layers_.push_back({load_projection({self + "query", self + "key", self + "value"}, width, width),
                       load_projection({own + "attention.output.dense"}, width, width),
                       load_norm(own + "attention.output.LayerNorm"),
                       load_projection({own + "intermediate.dense"}, files_.feed_forward, width),
                       load_projection({own + "output.dense"}, width, files_.feed_forward),
                       load_norm(own + "output.LayerNorm")});
  }
  if (!is_electra_ && !files_.has("classifier.weight")) return;
  classifier_ = {load_projection({is_electra_ ? "classifier.dense" : "pooler.dense"}, width, width),
                 load_projection({is_electra_ ? "classifier.out_proj" : "classifier"}, 1, width)};
}

Tensor Encoder::load(const std::string& name, const Shape& shape) const {
  return read_tensor(files_.tensor(name, shape)).to(ops::runtime().device, at::kFloat);
}

ops::Projection Encoder::load_projection(std::initializer_list<std::string> names, int64_t outputs,
                                         int64_t inputs) const {
  std::vector<Tensor> matrices, biases;
  for (const std::string& name : names) {
    matrices.push_back(read_tensor(files_.tensor(name + ".weight", {outputs, inputs})));
    biases.push_back(load(name + ".bias", {outputs}));
  }
  return ops::Projection({.frozen = matrices.size() == 1 ? matrices[0] : at::cat(matrices)},
                         {.frozen = at::cat(biases)});
}

Encoder::Norm Encoder::load_norm(const std::string& name) const {
  return {load(name + ".weight", {files_.width}), load(name + ".bias", {files_.width})};
}

void Encoder::add(Sequences& sequences, std::initializer_list<std::string_view> segments) const {
  // Sentence encoders were trained on no more, and a sentence is rarely longer.
  const int64_t most = std::min<int64_t>(files_.positions, 256) / std::ssize(segments) - 2;
  const WordPiece& tokenizer = files_.tokenizer();
  int64_t length = 0;
  for (int64_t segment = 0; const std::string_view text : segments) {
    std::vector<int64_t> ids = tokenizer.encode(text);
    ids.resize(std::min(std::ssize(ids), most));
    if (segment == 0) ids.insert(ids.begin(), tokenizer.opening());
    ids.push_back(tokenizer.separator());
    for (const int64_t id : ids) {
      sequences.ids.push_back(id);
      sequences.positions.push_back(length++);
      sequences.segments.push_back(segment);
    }
    ++segment;
  }
  sequences.lengths.push_back(length);
}

std::vector<Tensor> Encoder::states(const Sequences& sequences) const {
  const auto normalize = [&](const Tensor& rows, const Norm& norm) {
    return at::layer_norm(rows, {files_.width}, norm.gain, norm.bias, files_.epsilon);
  };
  const auto rows_of = [](const Tensor& table, const std::vector<int64_t>& ids) {
    return table.index_select(0, Ids(ids).tensor());
  };
  Tensor states = normalize(rows_of(words_, sequences.ids) + rows_of(positions_, sequences.positions) +
                                rows_of(segments_, sequences.segments),
                            embedding_norm_);
  for (const Layer& layer : layers_) {
    std::vector<Tensor> attended;
    for (const Tensor& own : layer.attention_in({states}).split_with_sizes(sequences.lengths)) {
      const Tensor parts = own.view({1, own.size(0), 3, files_.heads, -1}).permute({2, 0, 3, 1, 4});
      attended.push_back(
          at::scaled_dot_product_attention(parts[0], parts[1], parts[2])[0].transpose(0, 1).flatten(1));
    }
    states = normalize(layer.attention_out({at::cat(attended)}, states), layer.attention_norm);
    states = normalize(layer.feed_forward_out({at::gelu(layer.feed_forward_in({states}))}, states),
                       layer.feed_forward_norm);
  }
  return states.split_with_sizes(sequences.lengths);
}

Tensor Encoder::embed(std::span<const std::string> texts) const {
  const at::NoGradGuard no_gradient;
  Sequences sequences;
  for (const std::string& text : texts) add(sequences, {text});
  std::vector<Tensor> means;
  for (const Tensor& own : states(sequences)) means.push_back(own.mean(0));
  const Tensor vectors = at::stack(means).cpu();
  return vectors / vectors.norm(2, 1, /*keepdim=*/true);
}

void Encoder::require_classifier() const {
  if (classifier_.empty()) refuse("{}: has no classifier, so it is no cross-encoder", files_.files().name());
}

std::vector<float> Encoder::score(std::string_view question, std::span<const std::string> texts) const {
  const at::NoGradGuard no_gradient;
  Sequences sequences;
  for (const std::string& text : texts) add(sequences, {question, text});
  std::vector<Tensor> firsts;
  for (const Tensor& own : states(sequences)) firsts.push_back(own[0]);
  const Tensor pooled = classifier_.at(0)({at::stack(firsts)});
  const Tensor logits = classifier_.at(1)({is_electra_ ? at::gelu(pooled) : pooled.tanh()}).cpu();
  return {ops::floats(logits), ops::floats(logits) + logits.numel()};
}

}  // namespace polymath::bert
