#pragma once

#include "common/hash.hpp"
#include "ops/elements.hpp"
#include "ops/tensor.hpp"

namespace polymath {

/// Dropout at one site of one step. Its mask is a hash of seed, step, site, sample and position, so it is the
/// same on whichever rank and in whichever batch the sample lands.
class Dropout {
 public:
  /// Drops nothing.
  Dropout() = default;
  Dropout(double rate, uint64_t key) : rate_(rate), key_(key) {}

  Dropout at(std::string_view site) const { return {rate_, mix(key_, site)}; }
  Dropout at(int64_t site) const { return {rate_, mix(key_, site)}; }

  /// A row's part of the hash, the same at every site.
  static int64_t row_key(int64_t sample, int64_t position) {
    return static_cast<uint32_t>(mix(sample, position));
  }

  bool active() const { return rate_ > 0; }
  ops::Mask mask() const {
    return {static_cast<uint32_t>(key_), static_cast<uint32_t>(rate_ * 0x1p32),
            static_cast<float>(1 / (1 - rate_))};
  }

 private:
  double rate_ = 0;
  uint64_t key_ = 0;
};

namespace ops {

/// `row_keys` has a Dropout::row_key for each row.
Tensor dropout(const Tensor& rows, const Ids& row_keys, const Dropout& site);

namespace plain {
Tensor dropout(const Tensor& rows, const Ids& row_keys, const Dropout& site);
/// Zero or the gain, for each of `columns` columns of each key: one more dimension than `row_keys`.
Tensor dropout_mask(const Tensor& row_keys, int64_t columns, const Dropout& site);
}  // namespace plain

}  // namespace ops
}  // namespace polymath
