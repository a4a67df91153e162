#pragma once

#include <bit>
#include <cstdint>

// One build serves a mixed cluster: the loader picks the widest clone that the processor can run.
#ifdef __x86_64__
#define POLYMATH_CLONED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define POLYMATH_CLONED
#endif

// Branch-free functions that a compiler can vectorize, unlike calls into libm. NaN stays NaN.
namespace polymath::ops::cpu {

/// Within 2e-7 of e^x, relatively; zero below -87, and held at e^87 above it.
[[gnu::always_inline]] inline float exponential(float x) {
  constexpr float kLimit = 87;
  constexpr float kRounder = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
  float held = x < -kLimit ? -kLimit : x;
  held = held > kLimit ? kLimit : held;
  const float shifted = held * 1.44269504F + kRounder;  // NOLINT(*-use-std-numbers)
  const float power = shifted - kRounder;
  // ln 2 in two parts, the first of which multiplies exactly.
  const float rest = held - power * 0.693359375F + power * 2.12194440e-4F;  // NOLINT(*-use-std-numbers)
  float series = 1.0F / 720 + rest * (1.0F / 5040);
  series = 1.0F / 120 + rest * series;
  series = 1.0F / 24 + rest * series;
  series = 1.0F / 6 + rest * series;
  series = 0.5F + rest * series;
  series = 1 + rest * (1 + rest * series);
  const auto two_to_power = std::bit_cast<float>((std::bit_cast<uint32_t>(shifted) + 127U) << 23U);
  return x < -kLimit ? 0 : series * two_to_power;
}

[[gnu::always_inline]] inline float sigmoid(float x) { return 1 / (1 + exponential(-x)); }

[[gnu::always_inline]] inline float hyperbolic_tangent(float x) { return 2 * sigmoid(2 * x) - 1; }

}  // namespace polymath::ops::cpu
