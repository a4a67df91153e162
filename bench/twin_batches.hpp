#pragma once

#include <map>
#include <string>

#include "models/model.hpp"

namespace polymath::bench {

/// A batch as the model's twin takes it: padded tensors by name.
std::map<std::string, Tensor> to_twin_batch(const Batch& batch, std::span<const Sample> samples);

}  // namespace polymath::bench
