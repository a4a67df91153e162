#pragma once

#include <array>
#include <string>
#include <vector>

#include "corpus/encoded.hpp"

// What a model can tell of how it came to an answer.
namespace polymath {

/// The share of a word's probability that each kind of origin has.
using Gates = std::array<float, Origin::kCell + 1>;

/// Weights that a model put between parts of its input, for people to look at.
struct HeatMap {
  std::string title;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  std::vector<float> weights;  ///< row by row, from 0 to 1
};

}  // namespace polymath
