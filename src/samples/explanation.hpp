#pragma once

#include <array>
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

}  // namespace polymath
