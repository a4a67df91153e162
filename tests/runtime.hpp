#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "ops/parameter.hpp"

namespace polymath {

/// Sets where and how operations run while it lives.
class UsingRuntime {
 public:
  explicit UsingRuntime(const ops::Runtime& runtime) : before_(std::exchange(ops::runtime(), runtime)) {}
  UsingRuntime(const UsingRuntime&) = delete;
  UsingRuntime& operator=(const UsingRuntime&) = delete;
  ~UsingRuntime() { ops::runtime() = before_; }

 private:
  ops::Runtime before_;
};

/// What is checked against the plain twins on the CPU. cluster/gpu-check points the same tests at a GPU.
inline ops::Runtime runtime_under_test() {
  const char* device = std::getenv("POLYMATH_TEST_DEVICE");
  return {.device = at::Device(device != nullptr ? device : "cpu"),
          .tuned = std::getenv("POLYMATH_TEST_PLAIN") == nullptr};
}

/// To within `tolerance` of the largest expected element, or of `least_scale` if that is more.
inline testing::AssertionResult agrees(const Tensor& actual, const Tensor& expected, double tolerance = 2e-5,
                                       double least_scale = 1) {
  if (actual.sizes() != expected.sizes())
    return testing::AssertionFailure() << actual.sizes() << " is not " << expected.sizes();
  if (expected.numel() == 0) return testing::AssertionSuccess();
  const auto error = (actual.cpu() - expected.cpu()).abs().max().item<double>();
  const auto scale =
      std::max(least_scale, expected.masked_fill(expected <= kMasked, 0).abs().max().item<double>());
  return error <= tolerance * scale ? testing::AssertionSuccess()
                                    : testing::AssertionFailure() << "off by " << error << " in " << scale;
}

/// Each parameter at its own scale, so that a small one cannot hide behind a large one. A gradient that is
/// zero in theory, as that of a key's bias is, holds only rounding errors of the largest.
inline testing::AssertionResult gradients_agree(const ParameterSet& parameters, const Tensor& actual,
                                                const Tensor& expected, double tolerance) {
  const double noise = 1e-7 * expected.abs().max().item<double>();
  for (const Parameter& parameter : parameters.all()) {
    testing::AssertionResult result =
        agrees(parameter.part_of(actual), parameter.part_of(expected), tolerance, noise / tolerance);
    if (!result) return result << " for " << parameter.name();
  }
  return testing::AssertionSuccess();
}

}  // namespace polymath
