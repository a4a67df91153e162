// The one unit that sees autograd's internals.
#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/functions/utils.h>

#include "ops/parameter.hpp"

namespace polymath::ops {
namespace {

class CustomBackward final : public torch::autograd::Node {
 public:
  CustomBackward(std::vector<Parameter*> parameters, Backward backward)
      : parameters_(std::move(parameters)), backward_(std::move(backward)) {
    std::erase(parameters_, nullptr);
    for (Parameter* parameter : parameters_) parameter->begin_use();
  }

  std::vector<Tensor> apply(std::vector<Tensor>&& gradients) override {
    std::vector<Tensor> results(num_outputs());
    if (gradients.front().defined()) results = backward_(gradients.front().contiguous());
    backward_ = nullptr;
    for (Parameter* parameter : parameters_) parameter->end_use();
    return results;
  }

 private:
  std::vector<Parameter*> parameters_;
  Backward backward_;
};

}  // namespace

Tensor record(const Tensor& output, const std::vector<Tensor>& inputs, std::vector<Parameter*> parameters,
              Backward backward) {
  if (!at::GradMode::is_enabled()) return output;
  const auto node = std::make_shared<CustomBackward>(std::move(parameters), std::move(backward));
  node->set_next_edges(torch::autograd::collect_next_edges(inputs));
  Tensor result = output.variable_data();
  torch::autograd::set_history(result, node);
  return result;
}

}  // namespace polymath::ops
