#include <ATen/ops/arange.h>

#include <bit>

#include "ops/parameter.hpp"
#include "ops/rows.hpp"

namespace polymath::ops {
namespace {

/// Calls `visit(index into the sums, index into the weights)` for each bit that is set. Few are.
template <class Visit>
void for_each_bit(const Ids& flags, int64_t rows, int64_t bits, Visit visit) {
  const int64_t width = flags.size() / rows;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t place = row * width; place < (row + 1) * width; ++place) {
      for (auto set = static_cast<uint64_t>(flags[place]); set != 0; set &= set - 1)
        visit(place, row * bits + std::countr_zero(set));
    }
  }
}

}  // namespace

Tensor plain::sum_flagged(const Tensor& weights, const Ids& flags) {
  const Tensor sets = flags.tensor().view({weights.size(0), -1, 1});
  const Tensor bits = sets.bitwise_right_shift(at::arange(weights.size(1), sets.options())).bitwise_and(1);
  return (bits * weights.unsqueeze(1)).sum(2);
}

Tensor sum_flagged(const Tensor& weights, const Ids& flags) {
  if (!tuned_for_cpu()) return plain::sum_flagged(weights, flags);
  const int64_t rows = weights.size(0);
  const int64_t bits = weights.size(1);
  const Tensor dense = weights.detach().contiguous();
  const Tensor sums = zeros({rows, flags.size() / rows});
  for_each_bit(flags, rows, bits, [to = floats(sums), from = floats(dense)](int64_t sum, int64_t weight) {
    to[sum] += from[weight];
  });
  return record(sums, {weights}, {}, [=](const Tensor& gradient) {
    const Tensor grad_weights = zeros({rows, bits});
    for_each_bit(flags, rows, bits,
                 [to = floats(grad_weights), from = floats(gradient)](int64_t sum, int64_t weight) {
                   to[weight] += from[sum];
                 });
    return std::vector{grad_weights};
  });
}

}  // namespace polymath::ops
