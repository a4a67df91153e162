#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>
#include <string_view>
#include <utility>
#include <vector>

// Everything random in Polymath is a hash of what it belongs to, so there is no generator state to save and
// no dependence on the standard library's distributions.
namespace polymath {

/// Folds a value into a hash with SplitMix64's finalizer.
constexpr uint64_t mix(uint64_t hash, uint64_t value) {
  uint64_t x = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15ULL + value + 0x632be59bd9b4e019ULL;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31U);
}

inline uint64_t mix(uint64_t hash, std::string_view bytes) {
  hash = mix(hash, bytes.size());
  while (!bytes.empty()) {
    uint64_t word = 0;
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&word), sizeof word));
    hash = mix(hash, word);
  }
  return hash;
}

/// The stream of numbers that a key stands for.
class Random {
 public:
  explicit Random(uint64_t key) : key_(key) {}

  uint64_t bits() { return mix(key_, drawn_++); }
  int64_t below(int64_t limit) { return static_cast<int64_t>(bits() % static_cast<uint64_t>(limit)); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (int64_t size = std::ssize(items); size > 1; --size) std::swap(items[size - 1], items[below(size)]);
  }

 private:
  uint64_t key_;
  uint64_t drawn_ = 0;
};

}  // namespace polymath
