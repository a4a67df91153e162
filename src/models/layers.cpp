#include "models/layers.hpp"

#include <ATen/ops/layer_norm.h>
#include <fmt/core.h>

#include "ops/attention.hpp"
#include "ops/gru.hpp"
#include "ops/rows.hpp"

namespace polymath {
namespace {

constexpr Initializer kZero{Initializer::kConstant, 0};

Initializer uniform_for(int64_t fan_in) { return {Initializer::kUniform, inverse_root(fan_in)}; }

Linear make_linear(ParameterSet& parameters, const std::string& weight, const std::string& bias, int64_t in,
                   int64_t out, Initializer weight_init, Initializer bias_init) {
  // Two statements, since the order of the parameters must not be the compiler's choice.
  Parameter& weights = parameters.add(weight, {out, in}, weight_init);
  return {weights, parameters.add(bias, {out}, bias_init)};
}

}  // namespace

Linear::Linear(ParameterSet& parameters, const std::string& name, int64_t in, int64_t out, Bias with_bias,
               double gain)
    : weight(&parameters.add(name + ".weight", {out, in}, {Initializer::kUniform, gain * inverse_root(in)})),
      bias(with_bias == Bias::kYes ? &parameters.add(name + ".bias", {out}, uniform_for(in)) : nullptr) {}

Tensor Linear::operator()(const Tensor& rows) const { return ops::linear(rows, *weight, bias); }

Embedding::Embedding(ParameterSet& parameters, const std::string& name, int64_t count, int64_t width)
    : table(&parameters.add(name + ".weight", {count, width}, {Initializer::kNormal, 0.1})) {}

Tensor Embedding::operator()(const Ids& ids, int64_t bag) const { return ops::embed(*table, ids, bag); }

void Embedding::edit_on_host(const std::function<void(std::span<float>)>& edit) const {
  const Tensor copy = table->value().cpu();
  edit({ops::floats(copy), static_cast<size_t>(copy.numel())});
  table->value().copy_(copy);
}

LayerNorm::LayerNorm(ParameterSet& parameters, const std::string& name, int64_t width)
    : gain_(&parameters.add(name + ".weight", {width}, {Initializer::kConstant, 1})),
      shift_(&parameters.add(name + ".bias", {width}, kZero)) {}

Tensor LayerNorm::operator()(const Tensor& rows) const {
  return at::layer_norm(rows, gain_->shape(), gain_->tracked(), shift_->tracked());
}

Gru::Gru(ParameterSet& parameters, const std::string& name, const std::string& suffix, int64_t in,
         int64_t hidden)
    : from_input_(make_linear(parameters, name + ".weight_ih" + suffix, name + ".bias_ih" + suffix, in,
                              3 * hidden, uniform_for(hidden), uniform_for(hidden))),
      from_state_(make_linear(parameters, name + ".weight_hh" + suffix, name + ".bias_hh" + suffix, hidden,
                              3 * hidden, uniform_for(hidden), uniform_for(hidden))) {}

Tensor Gru::step(const Tensor& input, const Tensor& state) const {
  const Tensor from_input = from_input_(input);
  return ops::gru_step(from_input, from_state_(state), state);
}

Tensor Gru::run(const Tensor& inputs, const Timeline& timeline, const Tensor& first) const {
  const int64_t hidden = from_state_.weight->shape().back();
  const Tensor start = first.defined() ? first : ops::zeros({timeline.sequences.size(), hidden});
  if (ops::Graphed::wanted()) return run_padded(from_input_(inputs), timeline, start);
  return ops::gru(from_input_(inputs), start, *from_state_.weight, *from_state_.bias, timeline);
}

// A sequence that has ended runs on over padding, which nothing reads.
Tensor Gru::run_padded(const Tensor& from_inputs, const Timeline& timeline, const Tensor& first) const {
  const int64_t width = ops::Graphed::padded(timeline.sequences.size());
  const Padding times(timeline.times, ops::Graphed::padded(std::ssize(timeline.times)), width);
  const Padding starts({timeline.times.front()}, 1, width);
  const std::vector<Tensor> operands = {times.pad(ops::take_rows(from_inputs, timeline.visits)),
                                        starts.pad(ops::take_rows(first, timeline.sequences)).squeeze(0)};
  const Tensor states =
      loop_(operands, {from_state_.weight, from_state_.bias}, [&](const std::vector<Tensor>& tensors) {
        Tensor state = tensors[1];
        std::vector<Tensor> all;
        for (const Tensor& input : tensors[0].unbind(0))
          all.push_back(state = ops::gru_step(input, from_state_(state), state));
        return at::stack(all);
      });
  return ops::take_rows(times.unpad(states), timeline.places);
}

Transformer::Transformer(ParameterSet& parameters, const std::string& name, int64_t width, int64_t heads,
                         int64_t layers)
    : heads_(heads) {
  const Initializer xavier{Initializer::kUniform, std::sqrt(1.5) * inverse_root(width)};
  for (int64_t index = 0; index < layers; ++index) {
    const std::string prefix = fmt::format("{}.layers.{}.", name, index);
    const std::string attention = prefix + "self_attn.";
    layers_.push_back({
        LayerNorm(parameters, prefix + "norm1", width),
        make_linear(parameters, attention + "in_proj_weight", attention + "in_proj_bias", width, 3 * width,
                    xavier, kZero),
        make_linear(parameters, attention + "out_proj.weight", attention + "out_proj.bias", width, width,
                    uniform_for(width), kZero),
        LayerNorm(parameters, prefix + "norm2", width),
        Linear(parameters, prefix + "linear1", width, width, Bias::kYes),
        Linear(parameters, prefix + "linear2", width, width, Bias::kYes),
    });
  }
  norm_ = LayerNorm(parameters, name + ".norm", width);
}

Tensor Transformer::operator()(Tensor rows, const std::vector<Span>& sequences, const Ids& row_keys,
                               const Dropout& dropout) const {
  const Blocks blocks = self_blocks(sequences);
  const auto scale = static_cast<float>(inverse_root(rows.size(1) / heads_));
  int64_t site = 0;
  const auto drop = [&](const Tensor& values) { return ops::dropout(values, row_keys, dropout.at(site++)); };
  for (const Layer& layer : layers_) {
    const std::vector<Tensor> parts = layer.query_key_value(layer.attention_norm(rows)).chunk(3, 1);
    const Tensor attended =
        ops::attend(parts[0], parts[1], parts[2], blocks, {heads_, scale, dropout.at(site++), row_keys});
    rows = rows + drop(layer.attention_out(attended));
    const Tensor inner = drop(layer.feed_in(layer.feed_norm(rows)).relu());
    rows = rows + drop(layer.feed_out(inner));
  }
  return norm_(rows);
}

Tensor sinusoids(int64_t positions, int64_t width) {
  const Tensor table = at::empty({positions, width});
  for (int64_t position = 0; position < positions; ++position) {
    for (int64_t column = 0; column < width; ++column) {
      const double rate =
          std::pow(1e4, -static_cast<double>(column - column % 2) / static_cast<double>(width));
      const double angle = static_cast<double>(position) * rate;
      ops::floats(table)[position * width + column] =
          static_cast<float>(column % 2 == 0 ? std::sin(angle) : std::cos(angle));
    }
  }
  return table.to(ops::runtime().device);
}

}  // namespace polymath
