#include "ops/adam.hpp"

#include "ops/cpu/kernels.hpp"
#include "ops/launch.hpp"

namespace polymath::ops {
double plain::sum_of_squares(const Tensor& flat) { return flat.square().sum().item<double>(); }

void plain::adam(const AdamBuffers& buffers, const AdamStep& step) {
  const auto& [weights, gradients, means, squares, average] = buffers;
  gradients.mul_(step.gradient_scale);
  means.lerp_(gradients, 1 - step.beta1);
  squares.mul_(step.beta2).addcmul_(gradients, gradients, 1 - step.beta2);
  weights.mul_(step.weight_scale)
      .addcdiv_(means, (squares * step.square_scale).sqrt_().add_(AdamStep::kEpsilon), -step.step_size);
  if (average.defined()) average.lerp_(weights, step.average_step);
  gradients.zero_();
}

double sum_of_squares(const Tensor& flat) {
  if (!tuned_for_cpu()) return plain::sum_of_squares(flat);
  return cpu::sum_of_squares(floats(flat), flat.numel());
}

void adam(const AdamBuffers& buffers, const AdamStep& step) {
  if (!runtime().tuned) {
    plain::adam(buffers, step);
    return;
  }
  const auto& [weights, gradients, means, squares, average] = buffers;
  launch(AdamUpdate{floats(weights), floats(gradients), floats(means), floats(squares),
                    average.defined() ? floats(average) : nullptr, step},
         weights.numel());
}

}  // namespace polymath::ops
