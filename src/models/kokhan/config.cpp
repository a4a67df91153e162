#include "models/kokhan/config.hpp"

namespace polymath::kokhan {

void Config::declare(Settings& settings) {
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

}  // namespace polymath::kokhan
