#pragma once

#include <cstdint>

#include "common/hash.hpp"
#include "ops/elements.hpp"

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

  /// What identifies a row to every mask.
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

}  // namespace polymath
