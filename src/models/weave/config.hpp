#pragma once

#include <cstdint>
#include <memory>

#include "common/settings.hpp"
#include "samples/input_limits.hpp"

namespace polymath {
class Model;
struct Lexicon;
}  // namespace polymath

namespace polymath::weave {

struct Config {
  static constexpr std::string_view kName = "weave";

  int64_t hidden = 64;  ///< the width of everything
  int64_t heads = 4;
  int64_t members = 1;  ///< of the ensemble
  double dropout = 0.2;

  // A value is embedded by its column and not by its spelling, or the model memorizes the tables. But
  // "yes" and "cheap" have a meaning too.
  int64_t value_words = 200;   ///< a value among so many of the commonest words is also embedded as that word
  double value_dropout = 0.5;  ///< the dropout rate of that word embedding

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
  bool copy_state = true;

  void declare(Settings& settings) {
    settings.add("model.hidden", hidden).within(2, 16'384);
    settings.add("model.heads", heads).within(1, 16'384);
    settings.add("model.members", members).within(1, 64);
    settings.add("model.dropout", dropout).within(0, 0.99);
    settings.add("model.value_words", value_words);
    settings.add("model.value_dropout", value_dropout).within(0, 0.99);
    settings.add("model.history_words", history_words).within(1, 4096);
    settings.add("model.response_words", response_words).within(1, 4096);
    settings.add("model.text_words", text_words).within(0, 4096);
    settings.add("model.infobox_words", infobox_words).within(0, 4096);
    settings.add("model.mentions", mentions);
    settings.add("model.overlap", overlap);
    settings.add("model.numbers", numbers);
    settings.add("model.links", links);
    settings.add("model.empty_cells", empty_cells);
    settings.add("model.graph", graph);
    settings.add("model.trail", copy_state);
  }

  InputLimits limits() const {
    return {history_words, response_words, text_words, infobox_words, /*turn_mark=*/1, /*per_passage=*/true};
  }
  std::shared_ptr<Model> build(const Lexicon& lexicon) const;
};

}  // namespace polymath::weave
