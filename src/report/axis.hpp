#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace polymath::report {

/// Ratios get a logarithmic axis where they lie far apart, as losses do early in training.
enum class Scale : uint8_t { kLinear, kFromZero, kRatios };

/// Lays a range of values along a side of a chart, and chooses round ones to label.
class Axis {
 public:
  /// From zero to the last step.
  static Axis of_steps(double last, double from, double to);
  static Axis of_values(double low, double high, Scale scale, double from, double to);

  double place(double value) const;
  std::vector<double> ticks() const;
  bool is_logarithmic() const { return logarithmic_; }

 private:
  Axis(double low, double high, double from, double to) : low_(low), high_(high), from_(from), to_(to) {}

  double low_, high_;  ///< powers of ten, if it is logarithmic
  double from_, to_;
  bool logarithmic_ = false;
};

/// 0.25, 2500, 40k or 1.5M.
std::string label_of(double tick);

}  // namespace polymath::report
