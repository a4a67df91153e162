#pragma once

#include <boost/core/noncopyable.hpp>

#include <string>
#include <utility>
#include <vector>

#include "ops/adam.hpp"
#include "ops/parameter.hpp"
#include "runs/train_settings.hpp"

namespace polymath {

/// A buffer laid out as the weights are, and the group that it has in a checkpoint.
struct NamedBuffer {
  std::string name;
  Tensor flat;
};

/// AdamW with clipping, and a running average of the weights if one is asked for.
class Optimizer {
 public:
  Optimizer(ParameterSet& parameters, const TrainSettings& settings);

  /// The norm of the summed gradient, once divided by `targets`.
  double gradient_norm(double targets) const;
  /// Makes update number `update`, counted from 1, and zeroes the gradient.
  void update(int64_t update, double learning_rate, double targets, double norm);
  void discard_gradient() const { buffers_.gradients.zero_(); }

  /// All that a checkpoint must hold.
  std::vector<NamedBuffer> buffers() const;
  /// The one to validate and answer with.
  std::string name_of_answering_weights() const { return buffers_.average.defined() ? "average" : "weights"; }

  /// Puts the average in the weights' place while it lives.
  class UsingAverage : boost::noncopyable {
   public:
    explicit UsingAverage(const Optimizer& optimizer) : buffers_(optimizer.buffers_) { swap(); }
    ~UsingAverage() { swap(); }

   private:
    void swap() const;
    const ops::AdamBuffers& buffers_;
  };

 private:
  TrainSettings settings_;
  ops::AdamBuffers buffers_;
};

}  // namespace polymath
