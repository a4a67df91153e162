#pragma once

#include <cstdint>
#include <vector>

namespace polymath::report {

/// A figure along the steps of a run, in bounded memory. When it is full, neighbours merge; each point keeps
/// the extremes of those that it stands for, so a spike outlasts the thinning.
class Curve {
 public:
  struct Point {
    double step;
    double mean;
    double low;
    double high;
    int64_t count = 1;

    void absorb(const Point& later);
  };

  explicit Curve(size_t most_points) : most_pairs_(most_points / 2) {}

  /// A value that is not finite is left out.
  void add(int64_t step, double value);

  const std::vector<Point>& points() const { return points_; }
  /// How many values a point stands for.
  int64_t stride() const { return stride_; }

 private:
  size_t most_pairs_;
  int64_t stride_ = 1;
  std::vector<Point> points_;
};

}  // namespace polymath::report
