#pragma once

#include <cstdint>

#include "models/config.hpp"

namespace polymath::weave {

struct Config final : ModelConfig {
  int64_t hidden = 64;  ///< the width of everything
  int64_t heads = 4;
  int64_t members = 1;  ///< networks that learn side by side, and answer by their mean
  double dropout = 0.2;

  // A value is known by its column, and not by its spelling, or the model learns the tables by heart. But
  // "yes" and "cheap" have a meaning too.
  int64_t value_words = 200;   ///< a value among so many of the commonest words is also read as that word
  double value_dropout = 0.5;  ///< how often training hides even that

  int64_t history_words = 96;  ///< the latest ones
  int64_t response_words = 128;
  int64_t text_words = 128;  ///< of each passage
  int64_t infobox_words = 128;

  // Each turns off one part, for an ablation. docs/weave.md says what they are.
  bool mentions = true;
  bool overlap = true;
  bool numbers = true;
  bool links = true;
  bool empty_cells = true;
  bool graph = true;
  bool trail = true;

  void declare(Settings& settings) override;
  InputLimits limits() const override {
    return {history_words, response_words, text_words, infobox_words, /*turn_mark=*/1, /*per_passage=*/true};
  }
  std::shared_ptr<Model> build(const Lexicon& lexicon) const override;
};

}  // namespace polymath::weave
