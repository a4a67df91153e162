#pragma once

#include <ctime>
#include <string>

#include "common/hash.hpp"

// What the benchmarks of large knowledge share.
namespace polymath {

/// Of the processor, so that other work on the machine matters less.
inline double milliseconds() { return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

inline std::string word_of(uint64_t key) {
  Random random(key);
  std::string word;
  for (int syllable = 0; syllable < 5; ++syllable)
    word += {"bdgklmnprstvz"[random.below(13)], "aeiou"[random.below(5)]};
  return word;
}

inline std::string name_of(int64_t item) { return word_of(item) + (item % 2 == 0 ? " Inn" : " Lodge"); }

}  // namespace polymath
