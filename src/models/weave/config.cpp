#include "models/weave/config.hpp"

namespace polymath::weave {

void Config::declare(Settings& settings) {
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
  settings.add("model.trail", trail);
}

}  // namespace polymath::weave
