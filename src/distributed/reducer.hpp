#pragma once

#include <vector>

#include "distributed/collective.hpp"
#include "ops/parameter.hpp"

namespace polymath {

/// Sums the ranks' gradients in buckets, each as soon as the backward pass is done with it. Buckets always go
/// in one order, from the last parameter to the first, whichever of them a rank's samples happened to use.
class GradientReducer {
 public:
  GradientReducer(const ParameterSet& parameters, Collective& collective, int64_t bucket_floats = 1 << 22);

  /// Starts the buckets whose gradients are ready. Call it during a step's last backward pass.
  void send_ready();
  /// Sends the rest and waits. A rank that had no sample calls only this.
  void finish();

 private:
  struct Bucket {
    std::vector<const Parameter*> members;
    Tensor gradients;
  };

  Collective& collective_;
  std::vector<Bucket> buckets_;
  size_t sent_ = 0;
};

}  // namespace polymath
