#include "report/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace polymath::report {
namespace {

constexpr double kMostTicks = 6;
constexpr double kMargin = 0.06;

/// The multiples within a range of 1, 2 or 5 times a power of ten.
std::vector<double> round_values(double low, double high) {
  const double least = (high - low) / kMostTicks;
  const double power = std::pow(10, std::floor(std::log10(least)));
  const double gap = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
  std::vector<double> values;
  const double first = std::ceil(low / gap);
  for (int index = 0; index <= kMostTicks && (first + index) * gap <= high; ++index)
    values.push_back((first + index) * gap);
  return values;
}

}  // namespace

Axis Axis::of_steps(double last, double from, double to) { return {0, std::max(last, kMostTicks), from, to}; }

Axis Axis::of_values(double low, double high, Scale scale, double from, double to) {
  if (scale == Scale::kFromZero) low = 0;
  const bool logarithmic = scale == Scale::kRatios && low > 0 && high > 5 * low;
  if (logarithmic) {
    low = std::log10(low);
    high = std::log10(high);
  }
  // A flat curve gets enough room for its labels to differ in their first digits.
  const double margin = high == 0 && low == 0 ? 1 : kMargin * std::max(high - low, std::abs(high) / 2);
  Axis axis(logarithmic || low < 0 ? low - margin : std::max(0.0, low - margin), high + margin, from, to);
  axis.logarithmic_ = logarithmic;
  return axis;
}

double Axis::place(double value) const {
  return std::lerp(from_, to_, ((logarithmic_ ? std::log10(value) : value) - low_) / (high_ - low_));
}

std::vector<double> Axis::ticks() const {
  std::vector<double> ticks;
  if (!logarithmic_) return round_values(low_, high_);
  if (high_ - low_ > kMostTicks / 2) {
    for (const double power : round_values(low_, high_)) ticks.push_back(std::pow(10, power));
    return ticks;
  }
  for (auto power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
    for (const double digit : {1, 2, 5}) {
      const double place = power + std::log10(digit);
      if (low_ <= place && place <= high_) ticks.push_back(std::pow(10, place));
    }
  }
  return ticks;
}

std::string label_of(double tick) {
  if (tick >= 1e9 || tick < 1e-3) return fmt::format("{:.3g}", tick);
  if (tick >= 1e6) return fmt::format("{:g}M", tick / 1e6);
  return tick >= 1e4 ? fmt::format("{:g}k", tick / 1e3) : fmt::format("{:g}", tick);
}

}  // namespace polymath::report
