#include "report/curve.hpp"

#include <algorithm>
#include <cmath>

namespace polymath::report {

void Curve::Point::absorb(const Point& later) {
  count += later.count;
  const double share = static_cast<double>(later.count) / static_cast<double>(count);
  step = std::lerp(step, later.step, share);
  mean = std::lerp(mean, later.mean, share);
  low = std::min(low, later.low);
  high = std::max(high, later.high);
}

void Curve::add(int64_t step, double value) {
  if (!std::isfinite(value)) return;
  const Point point{static_cast<double>(step), value, value, value};
  if (!points_.empty() && points_.back().count < stride_) {
    points_.back().absorb(point);
    return;
  }
  if (points_.size() == 2 * most_pairs_) {
    for (size_t pair = 0; pair < most_pairs_; ++pair) {
      points_[pair] = points_[2 * pair];
      points_[pair].absorb(points_[2 * pair + 1]);
    }
    points_.resize(most_pairs_);
    stride_ *= 2;
  }
  points_.push_back(point);
}

}  // namespace polymath::report
