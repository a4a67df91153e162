#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define POLYMATH_ELEMENT __host__ __device__ inline
#else
#define POLYMATH_ELEMENT [[gnu::always_inline]] inline
#endif

// The arithmetic of one element of each kernel. The CPU's loops and the GPU's threads both run this code, so
// tests on either cover it.
namespace polymath::ops {

/// Unlike a call into libm, a compiler can vectorize it. It is within 2e-7 of e^x, relatively; zero below
/// -87, and capped at e^87 above 87. NaN stays NaN.
POLYMATH_ELEMENT float exponential(float x) {
#ifdef __CUDACC__
  return expf(x);
#else
  constexpr float kLimit = 87;
  constexpr float kRounder = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
  float clamped = x < -kLimit ? -kLimit : x;
  clamped = clamped > kLimit ? kLimit : clamped;
  const float shifted = clamped * 1.44269504F + kRounder;  // NOLINT(*-use-std-numbers)
  const float power = shifted - kRounder;
  // ln 2 in two parts, the first of which multiplies exactly.
  const float rest = clamped - power * 0.693359375F + power * 2.12194440e-4F;  // NOLINT(*-use-std-numbers)
  float series = 1.0F / 720 + rest * (1.0F / 5040);
  series = 1.0F / 120 + rest * series;
  series = 1.0F / 24 + rest * series;
  series = 1.0F / 6 + rest * series;
  series = 0.5F + rest * series;
  series = 1 + rest * (1 + rest * series);
  const auto two_to_power = std::bit_cast<float>((std::bit_cast<uint32_t>(shifted) + 127U) << 23U);
  return x < -kLimit ? 0 : series * two_to_power;
#endif
}

POLYMATH_ELEMENT float sigmoid(float x) { return 1 / (1 + exponential(-x)); }

POLYMATH_ELEMENT float hyperbolic_tangent(float x) { return 2 * sigmoid(2 * x) - 1; }

/// Dropout's 32-bit hash, which vector units have the instructions for. Its factors are below 2^31 so that
/// the plain twin can form it in signed 64-bit tensors.
struct Mask {
  static constexpr uint32_t kFirstFactor = 0x21f0aaad;
  static constexpr uint32_t kSecondFactor = 0x735a2d97;
  static constexpr uint32_t kColumnFactor = 0x61c88647;

  uint32_t site_key;
  uint32_t threshold;  ///< an element is kept if its hash is at least this
  float gain;

  POLYMATH_ELEMENT static uint32_t scramble(uint32_t x) {
    x = (x ^ (x >> 16U)) * kFirstFactor;
    x = (x ^ (x >> 15U)) * kSecondFactor;
    return x ^ (x >> 15U);
  }

  POLYMATH_ELEMENT float factor(int64_t row_key, uint32_t column) const {
    return scramble(scramble(static_cast<uint32_t>(row_key) ^ site_key) + column * kColumnFactor) >= threshold
               ? gain
               : 0;
  }
};

/// A GRU's step, over rows that lie together. Gates and projections are three times as wide as a state.
struct GruForward {
  int64_t width;
  const float* from_input;
  const float* from_state;
  const float* before;
  float* gates;  ///< kept for the backward pass
  float* after;

  POLYMATH_ELEMENT void operator()(int64_t row, int64_t column) const {
    const int64_t i = 3 * row * width + column;
    const float reset = sigmoid(from_input[i] + from_state[i]);
    const float update = sigmoid(from_input[i + width] + from_state[i + width]);
    const float candidate = hyperbolic_tangent(from_input[i + 2 * width] + reset * from_state[i + 2 * width]);
    gates[i] = reset;
    gates[i + width] = update;
    gates[i + 2 * width] = candidate;
    after[row * width + column] = candidate + update * (before[row * width + column] - candidate);
  }
};

struct GruBackward {
  int64_t width;
  const float* gates;
  const float* before;
  float* grad_input;
  float* hidden;  ///< in: the state's projection; out: its gradient
  float* state;   ///< in: the new state's gradient; out: the direct part of the old state's

  POLYMATH_ELEMENT void operator()(int64_t row, int64_t column) const {
    const int64_t i = 3 * row * width + column;
    const int64_t j = row * width + column;
    const float reset = gates[i];
    const float update = gates[i + width];
    const float candidate = gates[i + 2 * width];
    const float grad_candidate = state[j] * (1 - update) * (1 - candidate * candidate);
    grad_input[i] = hidden[i] = grad_candidate * hidden[i + 2 * width] * reset * (1 - reset);
    grad_input[i + width] = hidden[i + width] = state[j] * (before[j] - candidate) * update * (1 - update);
    grad_input[i + 2 * width] = grad_candidate;
    hidden[i + 2 * width] = grad_candidate * reset;
    state[j] *= update;
  }
};

struct Drop {
  int64_t width;
  const float* from;
  float* to;  ///< may be `from`
  const int64_t* row_keys;
  Mask mask;

  POLYMATH_ELEMENT void operator()(int64_t row, int64_t column) const {
    to[row * width + column] =
        from[row * width + column] * mask.factor(row_keys[row], static_cast<uint32_t>(column));
  }
};

/// The scalars of one update of Adam with decoupled weight decay.
struct AdamStep {
  static constexpr float kEpsilon = 1e-8F;

  float gradient_scale;  ///< the division by the token count, and clipping
  float step_size;       ///< the rate over the first moment's bias correction
  float square_scale;    ///< one over the second moment's bias correction
  float weight_scale;    ///< one less rate times decay
  float average_step;    ///< how far the running average moves towards the new weights
  float beta1 = 0.9F;
  float beta2 = 0.999F;
};

struct AdamUpdate {
  float* weights;
  float* gradients;
  float* means;
  float* squares;
  float* average;  ///< may be null
  AdamStep step;

  POLYMATH_ELEMENT void update(int64_t i) const {
    const float gradient = gradients[i] * step.gradient_scale;
    const float mean = means[i] + (1 - step.beta1) * (gradient - means[i]);
    const float square = step.beta2 * squares[i] + (1 - step.beta2) * gradient * gradient;
    weights[i] = weights[i] * step.weight_scale -
                 step.step_size * mean / (std::sqrt(square * step.square_scale) + AdamStep::kEpsilon);
    means[i] = mean;
    squares[i] = square;
    gradients[i] = 0;
  }

  POLYMATH_ELEMENT void update_average(int64_t i) const {
    average[i] += step.average_step * (weights[i] - average[i]);
  }
};

/// Gives each target's log-probability, and overwrites the logits with (softmax - one-hot) * `sums`.
struct LogitsToGradients {
  int64_t width;
  float* logits;
  const int64_t* targets;
  float* log_probabilities;
  float* sums;

  /// Once the row holds e^(logit - peak).
  POLYMATH_ELEMENT void finish(int64_t row, float target_logit, float peak, float sum) const {
    log_probabilities[row] = target_logit - peak - std::log(sum);
    sums[row] = sum;
    logits[row * width + targets[row]] -= sum;
  }
};

}  // namespace polymath::ops
