#pragma once

#include <cstdint>

#include "models/recipe.hpp"

namespace polymath::kokhan {

/// The defaults are the paper's, or where it is silent those of its authors' release.
struct Recipe final : ModelRecipe {
  int64_t hidden = 128;  ///< the width of everything
  int64_t heads = 8;
  int64_t layers = 2;  ///< of the graph
  double dropout = 0.2;

  int64_t history_words = 1024;  ///< the latest ones
  int64_t response_words = 128;

  // The ablations of Table 2.
  bool intra_edges = true;
  bool inter_edges = true;
  bool dialogue_edges = true;
  bool homogeneous = false;  ///< whether the edges that are on share one set of weights

  void declare(Settings& settings) override;
  std::shared_ptr<Model> build(const Lexicon& lexicon) const override;
};

}  // namespace polymath::kokhan
