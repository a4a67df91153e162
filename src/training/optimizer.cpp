#include "training/optimizer.hpp"

#include <algorithm>

namespace polymath {

Optimizer::Optimizer(ParameterSet& parameters, const TrainSettings& settings)
    : settings_(settings),
      buffers_{parameters.values(), parameters.gradients(), parameters.new_buffer(), parameters.new_buffer(),
               settings.average > 0 ? parameters.new_buffer() : Tensor()} {}

double Optimizer::gradient_norm(double targets) const {
  return std::sqrt(ops::sum_of_squares(buffers_.gradients)) / targets;
}

void Optimizer::update(int64_t update, double learning_rate, double targets, double norm) {
  const auto count = static_cast<double>(update);
  const double clipping = settings_.clip > 0 ? std::min(1.0, settings_.clip / (norm + 1e-6)) : 1;
  // The average's memory is at most a tenth of the run, so the first, poor weights soon leave it.
  const double average_step = std::max(1 - settings_.average, 10 / (count + 9));
  const auto beta1 = static_cast<float>(settings_.beta1), beta2 = static_cast<float>(settings_.beta2);
  ops::adam(buffers_, {.gradient_scale = static_cast<float>(clipping / targets),
                       .step_size = static_cast<float>(learning_rate / (1 - std::pow(beta1, count))),
                       .square_scale = static_cast<float>(1 / (1 - std::pow(beta2, count))),
                       .weight_scale = static_cast<float>(1 - learning_rate * settings_.weight_decay),
                       .average_step = static_cast<float>(average_step),
                       .beta1 = beta1,
                       .beta2 = beta2});
}

std::vector<NamedBuffer> Optimizer::buffers() const {
  std::vector<NamedBuffer> all = {
      {"weights", buffers_.weights}, {"means", buffers_.means}, {"squares", buffers_.squares}};
  if (buffers_.average.defined()) all.push_back({"average", buffers_.average});
  return all;
}

// By way of the gradient, which between steps holds only zeros.
void Optimizer::UsingAverage::swap() const {
  if (!buffers_.average.defined()) return;
  buffers_.gradients.copy_(buffers_.weights);
  buffers_.weights.copy_(buffers_.average);
  buffers_.average.copy_(buffers_.gradients);
  buffers_.gradients.zero_();
}

}  // namespace polymath
