#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace polymath {

/// Appendix A of the MSKE-Dialog paper. Every rank has one, and they agree because all are fed the same
/// numbers.
struct Schedule {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  double learning_rate = 0;
  int64_t epochs = 0;  ///< finished and validated
  double last_perplexity = kInfinity;
  int64_t rises = 0;  ///< in a row
  int64_t best_epoch = 0;
  double best_cost = kInfinity;

  /// A perplexity higher than the last halves the rate. The best epoch is the one of least `cost`.
  void end_epoch(double perplexity, double cost) {
    ++epochs;
    if (std::isnan(perplexity)) perplexity = kInfinity;
    rises = perplexity > last_perplexity || perplexity == kInfinity ? rises + 1 : 0;
    if (rises > 0) learning_rate /= 2;
    last_perplexity = perplexity;
    if (cost < best_cost) {
      best_cost = cost;
      best_epoch = epochs;
    }
  }

  bool last_is_best() const { return best_epoch == epochs; }
  bool has_stopped() const { return rises >= 2; }
};

}  // namespace polymath
