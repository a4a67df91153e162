#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "samples/answer.hpp"

namespace polymath {

/// The share of a token's probability that each kind of origin has.
using Gates = std::array<float, Origin::kCell + 1>;

/// Weights that a model put between parts of its input, for people to look at.
struct HeatMap {
  std::string title;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  std::vector<float> weights;  ///< row by row, from 0 to 1
};

/// An answer, and how the model came to it.
struct Explanation {
  Answer answer;
  std::vector<Gates> gates;  ///< of each token
  std::vector<HeatMap> heat_maps;
};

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
