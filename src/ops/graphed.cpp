#include "ops/graphed.hpp"

#include <bit>

namespace polymath::ops {

int64_t Graphed::padded(int64_t size) {
  const auto power = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(size)));
  return std::max<int64_t>(8, size <= power / 4 * 3 ? power / 4 * 3 : power);
}

Tensor Graphed::operator()(const std::vector<Tensor>& inputs, const std::vector<Parameter*>& parameters,
                           const Function& function) {
  if constexpr (kHasCuda) {
    // Each capture keeps its activations for good, so rare shapes go without.
    constexpr size_t kMostCaptures = 12;
    std::vector<int64_t> shapes;
    for (const Tensor& input : inputs)
      shapes.insert(shapes.end(), input.sizes().begin(), input.sizes().end());
    if (runtime().device.is_cuda() && (captures_.size() < kMostCaptures || captures_.contains(shapes))) {
      return replay(captures_[shapes], inputs, parameters, function);
    }
  }
  return function(inputs);
}

}  // namespace polymath::ops
