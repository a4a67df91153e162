#include "ops/tensor.hpp"

#include <c10/core/DeviceGuard.h>

#include <algorithm>

namespace polymath {

ops::Runtime& ops::runtime() {
  static Runtime current;
  return current;
}

Tensor ops::empty(at::IntArrayRef shape) { return at::empty(shape, runtime().device); }

Tensor ops::zeros(at::IntArrayRef shape) { return at::zeros(shape, runtime().device); }

Ids::Ids(std::span<const int64_t> values) {
  const at::Device device = ops::runtime().device;
  // The reader's thread would otherwise pin its memory through the first GPU, whichever is this rank's.
  const c10::DeviceGuard on_device(device);
  host_ = at::empty({std::ssize(values)}, at::TensorOptions(at::kLong).pinned_memory(device.is_cuda()));
  std::ranges::copy(values, host_.data_ptr<int64_t>());
  view_ = {host_.data_ptr<int64_t>(), values.size()};
  device_ = device.is_cpu() ? host_ : host_.to(device, at::kLong, /*non_blocking=*/true);
}

}  // namespace polymath
