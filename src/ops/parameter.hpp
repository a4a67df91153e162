#pragma once

#include <boost/core/noncopyable.hpp>

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "ops/tensor.hpp"

namespace polymath {

struct Initializer {
  enum Kind : uint8_t { kConstant, kUniform, kNormal };
  Kind kind;
  double scale;  ///< the value, the bound or the standard deviation
};

class ParameterSet;

/// A view into the flat buffers of weights and gradients. Operations add to the gradient in place, and count
/// their uses to detect when it is ready.
class Parameter {
 public:
  Parameter(ParameterSet& owner, std::string name, std::vector<int64_t> shape, Initializer initializer,
            int64_t offset);

  const std::string& name() const { return name_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  int64_t offset() const { return offset_; }
  int64_t size() const;
  /// This parameter's part of any buffer that is laid out as the weights are.
  Tensor part_of(const Tensor& flat) const { return flat.narrow(0, offset_, size()).view(shape_); }

  const Tensor& value() const { return value_; }
  const Tensor& gradient() const { return gradient_; }
  /// The value as matmuls take it: in bfloat16 during a training step that asks for that.
  const Tensor& operand() const {
    return rounded_.defined() && at::GradMode::is_enabled() ? rounded_ : value_;
  }
  /// Defined if the run trains in bfloat16.
  const Tensor& rounded() const { return rounded_; }
  /// The value, for use in plain ATen expressions.
  Tensor tracked();

  /// Adds `left`ᵀ `right` to the gradient. Inside a time loop the terms are gathered, and become one matmul.
  void add_matmul(const Tensor& left, const Tensor& right);

  void begin_use() { ++uses_; }
  void end_use();
  /// Whether the backward pass has nothing more to add.
  bool gradient_ready() const { return uses_ == 0; }

 private:
  friend class ParameterSet;
  void finish_gradient();

  ParameterSet* owner_;
  std::string name_;
  std::vector<int64_t> shape_;
  Initializer initializer_;
  int64_t offset_;
  Tensor value_;
  Tensor rounded_;
  Tensor gradient_;
  int64_t uses_ = 0;
  std::vector<Tensor> lefts_;
  std::vector<Tensor> rights_;
};

/// A model's parameters, in the order in which its forward pass first needs them.
class ParameterSet : boost::noncopyable {
 public:
  Parameter& add(std::string name, std::vector<int64_t> shape, Initializer initializer);
  /// Makes the flat buffers, once all have been added.
  void allocate();
  /// A parameter's initial value depends on the seed and its own name alone.
  void initialize(uint64_t seed);

  const std::deque<Parameter>& all() const { return all_; }
  int64_t count() const;
  const Tensor& values() const { return values_; }
  const Tensor& gradients() const { return gradients_; }
  /// Zeros, laid out as the weights are.
  Tensor new_buffer() const;

  /// Brings the bfloat16 copy of the weights up to date, if there is one.
  void begin_step() const;

  /// Adds the gradient of `loss`, and calls `on_ready` whenever one more parameter's is ready.
  void backward(const Tensor& loss, std::function<void()> on_ready = {});

 private:
  friend class Parameter;

  std::deque<Parameter> all_;
  int64_t extent_ = 0;
  Tensor values_;
  Tensor rounded_;
  Tensor gradients_;
  std::function<void()> on_ready_;
};

namespace ops {

/// Takes the output's gradient and returns one for each input. It adds to its parameters' gradients itself.
using Backward = std::function<std::vector<Tensor>(const Tensor&)>;

/// Makes `output` a node of LibTorch's autograd graph. The tensor returned is a new one on the same storage,
/// so `backward` may hold `output`. A null parameter is skipped.
Tensor record(const Tensor& output, const std::vector<Tensor>& inputs, std::vector<Parameter*> parameters,
              Backward backward);

}  // namespace ops
}  // namespace polymath
