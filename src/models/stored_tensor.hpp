#pragma once

#include "ops/tensor.hpp"
#include "pretrained/safetensors.hpp"

namespace polymath {

/// On the host, in float32 or bfloat16.
inline Tensor read_tensor(const StoredTensor& stored) {
  const at::ScalarType type =
      stored.type == "F32" ? at::kFloat : (stored.type == "F16" ? at::kHalf : at::kBFloat16);
  const Tensor tensor = at::empty(stored.shape, type);
  stored.read(tensor.data_ptr());
  return type == at::kHalf ? tensor.to(at::kFloat) : tensor;
}

}  // namespace polymath
