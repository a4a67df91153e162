#pragma once

#include <omp.h>

#include <cstdint>
#include <vector>

// One build serves a mixed cluster: the loader picks the widest clone that the processor can run.
#ifdef __x86_64__
#define POLYMATH_CLONED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define POLYMATH_CLONED
#endif

namespace polymath::ops::cpu {

inline int64_t threads() { return omp_get_max_threads(); }

/// Runs `body(index)` on the rank's OpenMP threads, which are also LibTorch's.
template <class Body>
void parallel_for(int64_t count, const Body& body) {
#pragma omp parallel for schedule(static) if (count > 1)
  for (int64_t index = 0; index < count; ++index) body(index);
}

/// For items of unequal cost.
template <class Item, class Body>
void parallel_for_each(const std::vector<Item>& items, const Body& body) {
  const int64_t count = std::ssize(items);
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (int64_t index = 0; index < count; ++index) body(items[index]);
}

}  // namespace polymath::ops::cpu
