#pragma once

#include <cstdint>
#include <memory>

#include "common/settings.hpp"
#include "samples/input_limits.hpp"

namespace polymath {
class Model;
struct Lexicon;
}  // namespace polymath

namespace polymath::kokhan {

/// The defaults are the paper's, or where it is silent those of its authors' release.
struct Config {
  static constexpr std::string_view kName = "kokhan";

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

  void declare(Settings& settings) {
    settings.add("model.hidden", hidden).within(1, 16'384);
    settings.add("model.heads", heads).within(1, 16'384);
    settings.add("model.layers", layers).within(0, 64);
    settings.add("model.dropout", dropout).within(0, 0.99);
    settings.add("model.history_words", history_words).within(1, 4096);
    settings.add("model.response_words", response_words).within(1, 4096);
    settings.add("model.intra_edges", intra_edges);
    settings.add("model.inter_edges", inter_edges);
    settings.add("model.dialogue_edges", dialogue_edges);
    settings.add("model.homogeneous", homogeneous);
  }

  InputLimits limits() const {
    return {.history_words = history_words,
            .response_words = response_words,
            .text_words = 0,
            .infobox_words = 0,
            .triples = false};
  }
  std::shared_ptr<Model> build(const Lexicon& lexicon) const;
};

}  // namespace polymath::kokhan
