#pragma once

#include <cstdint>

#include "common/hash.hpp"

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
  uint32_t site_key() const { return static_cast<uint32_t>(key_); }
  /// An element is kept if its hash is at least this.
  uint32_t threshold() const { return static_cast<uint32_t>(rate_ * 0x1p32); }
  float gain() const { return static_cast<float>(1 / (1 - rate_)); }

  // A 32-bit hash that vector units have the instructions for. Its factors are below 2^31 so that the plain
  // twin can form it in signed 64-bit tensors.
  static constexpr uint32_t kFirstFactor = 0x21f0aaad;
  static constexpr uint32_t kSecondFactor = 0x735a2d97;
  static constexpr uint32_t kColumnFactor = 0x61c88647;

  static constexpr uint32_t scramble(uint32_t x) {
    x = (x ^ (x >> 16U)) * kFirstFactor;
    x = (x ^ (x >> 15U)) * kSecondFactor;
    return x ^ (x >> 15U);
  }

 private:
  double rate_ = 0;
  uint64_t key_ = 0;
};

}  // namespace polymath
