#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/lm/config.hpp"
#include "ops/projection.hpp"
#include "pretrained/base_model.hpp"

namespace polymath::lm {

/// Makes a network's weights from its base's, trained or frozen as configured, and knows which tensor of a
/// Hugging Face model each part of them is.
class WeightTable {
 public:
  /// One of several modules that a projection computes together.
  struct Module {
    std::string name;
    int64_t outputs;
  };

  /// The arguments must outlive it.
  WeightTable(ParameterSet& parameters, const BaseModel& base, const Config& config)
      : parameters_(parameters), base_(base), config_(config) {}

  /// A frozen vector is float32 on the device. A frozen matrix is on the host, in bfloat16 if its file is.
  ops::Weights add(const std::string& name, const Shape& shape);
  /// Under LoRA it is adapted.
  ops::Projection add_projection(const std::string& prefix, const std::vector<Module>& modules,
                                 int64_t inputs, bool has_biases);

  /// Gives the trained ones the base's values. Those of LoRA start as initialized.
  void load_trained() const;

  /// Of each tensor that the base has.
  const std::map<std::string, Shape>& shapes() const { return shapes_; }
  /// The parts of a buffer laid out as the parameters are, under transformers' names or PEFT's.
  std::map<std::string, Tensor> split(const Tensor& flat) const;
  /// One of the base's tensors as training has left it, in float32 on the host.
  Tensor merged(const std::string& name) const;

 private:
  /// Some rows of a parameter.
  struct Place {
    const Parameter* parameter;
    int64_t first;
    int64_t rows;

    Tensor in(const Tensor& flat) const { return parameter->part_of(flat).narrow(0, first, rows); }
  };

  bool is_full() const { return config_.tuning == "full"; }
  Tensor read(const std::string& name) const;
  /// The tensors of those names, one above the other. `shape` is the first's but for its rows.
  ops::Weights add_stacked(const std::vector<Module>& tensors, Shape shape);
  Parameter& add_parameter(const std::vector<Module>& tensors, Shape shape, Initializer initializer);

  ParameterSet& parameters_;
  const BaseModel& base_;
  const Config& config_;
  std::map<std::string, Shape> shapes_;
  std::map<std::string, Place> places_;
};

}  // namespace polymath::lm
