#include "models/lm/weights.hpp"

#include "models/layers.hpp"
#include "models/stored_tensor.hpp"

namespace polymath::lm {
namespace {

constexpr std::string_view kWeight = ".weight";

/// As PEFT names a factor of that weight's update.
std::string factor_name(const std::string& weight, char factor) {
  return fmt::format("base_model.model.{}.lora_{}.weight", weight.substr(0, weight.size() - kWeight.size()),
                     factor);
}

}  // namespace

Tensor WeightTable::read(const std::string& name) const {
  return read_tensor(base_.tensor(name, shapes_.at(name)));
}

Parameter& WeightTable::add_parameter(const std::vector<Module>& tensors, Shape shape,
                                      Initializer initializer) {
  shape[0] = 0;
  for (const Module& tensor : tensors) shape[0] += tensor.outputs;
  Parameter& parameter = parameters_.add(tensors.front().name, shape, initializer);
  for (int64_t first = 0; const auto& [name, rows] : tensors) {
    places_[name] = {&parameter, first, rows};
    first += rows;
  }
  return parameter;
}

ops::Weights WeightTable::add_stacked(const std::vector<Module>& tensors, Shape shape) {
  std::vector<Tensor> parts;
  for (const auto& [name, rows] : tensors) {
    shape[0] = rows;
    base_.tensor(name, shapes_[name] = shape);
    if (!is_full()) parts.push_back(read(name));
  }
  if (is_full()) return {.trained = &add_parameter(tensors, shape, {Initializer::kConstant, 0})};
  const Tensor whole = parts.size() == 1 ? parts.front() : at::cat(parts);
  return {.frozen = shape.size() == 1 ? whole.to(ops::runtime().device, at::kFloat) : whole};
}

ops::Weights WeightTable::add(const std::string& name, const Shape& shape) {
  return add_stacked({{name, shape[0]}}, shape);
}

ops::Projection WeightTable::add_projection(const std::string& prefix, const std::vector<Module>& modules,
                                            int64_t inputs, bool has_biases) {
  std::vector<Module> matrices, biases, downs, ups;
  ops::LowRank update{.scale =
                          static_cast<float>(config_.lora_alpha / static_cast<double>(config_.lora_rank))};
  for (const auto& [name, outputs] : modules) {
    const std::string weight = fmt::format("{}{}{}", prefix, name, kWeight);
    matrices.push_back({weight, outputs});
    biases.push_back({fmt::format("{}{}.bias", prefix, name), outputs});
    downs.push_back({factor_name(weight, 'A'), config_.lora_rank});
    ups.push_back({factor_name(weight, 'B'), outputs});
    update.parts.push_back(outputs);
  }
  ops::Weights matrix = add_stacked(matrices, {0, inputs});
  ops::Weights bias = has_biases ? add_stacked(biases, {0}) : ops::Weights();
  if (!is_full()) {
    update.down = &add_parameter(downs, {0, inputs}, {Initializer::kUniform, inverse_root(inputs)});
    update.up = &add_parameter(ups, {0, config_.lora_rank}, {Initializer::kConstant, 0});
  }
  return ops::Projection(std::move(matrix), std::move(bias), std::move(update));
}

void WeightTable::load_trained() const {
  for (const auto& [name, place] : places_) {
    if (is_full()) place.in(parameters_.values()).copy_(read(name));
  }
}

std::map<std::string, Tensor> WeightTable::split(const Tensor& flat) const {
  std::map<std::string, Tensor> tensors;
  for (const auto& [name, place] : places_) tensors[name] = place.in(flat);
  return tensors;
}

Tensor WeightTable::merged(const std::string& name) const {
  const auto trained = [&](const std::string& part) {
    return places_.at(part).in(parameters_.values()).cpu();
  };
  if (is_full()) return trained(name);
  Tensor frozen = read(name).to(at::kFloat);
  if (!name.ends_with(kWeight) || !places_.contains(factor_name(name, 'A'))) return frozen;
  return frozen.addmm(trained(factor_name(name, 'B')), trained(factor_name(name, 'A')), 1,
                      config_.lora_alpha / static_cast<double>(config_.lora_rank));
}

}  // namespace polymath::lm
