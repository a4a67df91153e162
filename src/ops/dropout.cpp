#include "ops/dropout.hpp"

#include <ATen/ops/arange.h>

#include "ops/launch.hpp"
#include "ops/parameter.hpp"

namespace polymath::ops {
namespace {

constexpr int64_t kLowBits = 0xffffffff;

Tensor scramble(Tensor x) {
  x = ((x ^ x.bitwise_right_shift(16)) * int64_t{Mask::kFirstFactor}) & kLowBits;
  x = ((x ^ x.bitwise_right_shift(15)) * int64_t{Mask::kSecondFactor}) & kLowBits;
  return x ^ x.bitwise_right_shift(15);
}

Tensor masked(const Tensor& rows, const Ids& row_keys, const Dropout& site) {
  const Tensor dense = rows.detach().contiguous();
  Tensor result = empty(rows.sizes());
  launch(Drop{rows.size(1), floats(dense), floats(result), row_keys.on_device(), site.mask()},
         row_keys.size());
  return result;
}

}  // namespace

Tensor plain::dropout_mask(const Tensor& row_keys, int64_t columns, const Dropout& site) {
  const Tensor rows = scramble(row_keys ^ int64_t{site.mask().site_key}).unsqueeze(-1);
  const Tensor hashes =
      scramble((rows + at::arange(columns, row_keys.options()) * int64_t{Mask::kColumnFactor}) & kLowBits);
  return (hashes >= int64_t{site.mask().threshold}) * site.mask().gain;
}

Tensor plain::dropout(const Tensor& rows, const Ids& row_keys, const Dropout& site) {
  return site.active() ? rows * dropout_mask(row_keys.tensor(), rows.size(1), site) : rows;
}

Tensor dropout(const Tensor& rows, const Ids& row_keys, const Dropout& site) {
  if (!site.active() || !runtime().tuned) return plain::dropout(rows, row_keys, site);
  // Hashing again is cheaper than keeping the mask.
  return record(masked(rows, row_keys, site), {rows}, {}, [row_keys, site](const Tensor& gradient) {
    return std::vector{masked(gradient, row_keys, site)};
  });
}

}  // namespace polymath::ops
