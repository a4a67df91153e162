#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDAGuard.h>

#include "ops/graphed.hpp"
#include "ops/parameter.hpp"

namespace polymath::ops {

/// Two graphs, and the tensors at fixed addresses through which they are fed and read. The parameters'
/// gradients are at fixed addresses already, so the backward graph adds to them as any operation does.
class Graphed::Capture {
 public:
  Capture(const std::vector<Tensor>& examples, const Function& function) {
    for (const Tensor& example : examples) {
      inputs_.push_back(
          example.detach().clone(at::MemoryFormat::Contiguous).requires_grad_(example.is_floating_point()));
    }
    c10::cuda::device_synchronize();
    const c10::cuda::CUDAStreamGuard side_stream(c10::cuda::getStreamFromPool());
    warm_up(function);

    // Relaxed, since the reader's thread goes on allocating pinned memory meanwhile.
    forward_.capture_begin({0, 0}, cudaStreamCaptureModeRelaxed);
    const Tensor output = function(inputs_);
    forward_.capture_end();
    backward_.capture_begin(forward_.pool(), cudaStreamCaptureModeRelaxed);
    output.backward(output_gradient_);
    backward_.capture_end();
    output_ = output.detach();
    c10::cuda::device_synchronize();
  }

  Tensor forward(const std::vector<Tensor>& inputs) {
    const at::NoGradGuard no_gradient;
    for (size_t index = 0; index < inputs.size(); ++index) inputs_[index].copy_(inputs[index]);
    forward_.replay();
    return output_.clone();
  }

  std::vector<Tensor> backward(const Tensor& gradient) {
    output_gradient_.copy_(gradient);
    backward_.replay();
    std::vector<Tensor> gradients;
    gradients.reserve(inputs_.size());
    for (const Tensor& input : inputs_)
      gradients.push_back(input.grad().defined() ? input.grad().clone() : Tensor());
    return gradients;
  }

 private:
  /// cuBLAS may not initialize during capture, so warm it up. The zero gradient changes nothing.
  void warm_up(const Function& function) {
    const Tensor output = function(inputs_);
    output_gradient_ = zeros(output.sizes());
    output.backward(output_gradient_);
    for (const Tensor& input : inputs_) input.mutable_grad().reset();
    c10::cuda::device_synchronize();
  }

  std::vector<Tensor> inputs_;
  Tensor output_;
  Tensor output_gradient_;
  at::cuda::CUDAGraph forward_;
  at::cuda::CUDAGraph backward_;
};

Tensor replay(std::shared_ptr<Graphed::Capture>& capture, const std::vector<Tensor>& inputs,
              const std::vector<Parameter*>& parameters, const Graphed::Function& function) {
  if (!capture) capture = std::make_shared<Graphed::Capture>(inputs, function);
  return record(capture->forward(inputs), inputs, parameters,
                [capture](const Tensor& gradient) { return capture->backward(gradient); });
}

}  // namespace polymath::ops
