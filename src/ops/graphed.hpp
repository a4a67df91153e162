#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "ops/parameter.hpp"

namespace polymath::ops {

/// A time loop on a GPU is bound by its launches. This records a function's forward and backward passes as
/// CUDA graphs, once for each shape of its inputs, and then replays each with one launch. On a CPU it just
/// calls the function.
///
/// The function may depend on nothing but its inputs and `parameters`. A call's backward pass must come
/// before the next call.
class Graphed {
 public:
  using Function = std::function<Tensor(const std::vector<Tensor>&)>;
  class Capture;

  /// Whether callers should pad their inputs and come here. Only training steps do.
  static bool wanted() { return runtime().graphs && at::GradMode::is_enabled(); }

  /// Rounds a size up to one of few: 8, 12, 16, 24, 32, 48 and so on.
  static int64_t padded(int64_t size);

  Tensor operator()(const std::vector<Tensor>& inputs, const std::vector<Parameter*>& parameters,
                    const Function& function);

 private:
  std::map<std::vector<int64_t>, std::shared_ptr<Capture>> captures_;
};

/// Only in a CUDA build. An empty `capture` is made first.
Tensor replay(std::shared_ptr<Graphed::Capture>& capture, const std::vector<Tensor>& inputs,
              const std::vector<Parameter*>& parameters, const Graphed::Function& function);

}  // namespace polymath::ops
