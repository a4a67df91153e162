#pragma once

namespace polymath::ops {

/// The scalars of one update of Adam with decoupled weight decay.
struct AdamStep {
  static constexpr float kBeta1 = 0.9F;
  static constexpr float kBeta2 = 0.999F;
  static constexpr float kEpsilon = 1e-8F;

  float gradient_scale;  ///< the division by the token count, and clipping
  float step_size;       ///< the rate over the first moment's bias correction
  float square_scale;    ///< one over the second moment's bias correction
  float weight_scale;    ///< one less rate times decay
  float average_step;    ///< how far the running average moves towards the new weights
};

}  // namespace polymath::ops
