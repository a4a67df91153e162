#pragma once

#include <cstdint>

#include "models/config.hpp"

namespace polymath::kokhan {

/// The defaults are the paper's, or where it is silent those of its authors' release.
struct Config final : ModelConfig {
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
  InputLimits limits() const override {
    return {.history_words = history_words,
            .response_words = response_words,
            .text_words = 0,
            .infobox_words = 0,
            .triples = false};
  }
  std::shared_ptr<Model> build(const Lexicon& lexicon) const override;
};

}  // namespace polymath::kokhan
