#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace polymath {

/// The places of the `count` largest weights, in rising order. Of equal weights the earlier is kept.
inline std::vector<size_t> heaviest(std::span<const float> weights, size_t count) {
  std::vector<size_t> places(weights.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, std::greater(), [&](size_t place) { return weights[place]; });
  places.resize(std::min(count, places.size()));
  std::ranges::sort(places);
  return places;
}

}  // namespace polymath
