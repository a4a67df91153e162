#include "models/mske/config.hpp"

namespace polymath::mske {

void Config::declare(Settings& settings) {
  constexpr double kWidest = 16'384;
  settings.add("model.word", word).within(1, kWidest);
  settings.add("model.entity", entity).within(1, kWidest);
  settings.add("model.position", position).within(1, kWidest);
  settings.add("model.hidden", hidden).within(1, kWidest);
  settings.add("model.readout", readout).within(1, kWidest);
  settings.add("model.generator", generator).within(1, kWidest);
  settings.add("model.heads", heads).within(1, kWidest);
  settings.add("model.dropout", dropout).within(0, 0.99);

  constexpr double kLongest = 4096;
  settings.add("model.history_words", history_words).within(1, kLongest);
  settings.add("model.response_words", response_words).within(1, kLongest);
  settings.add("model.text_words", text_words).within(1, kLongest);
  settings.add("model.infobox_words", infobox_words).within(1, kLongest);

  settings.add("model.word_vectors", word_vectors).may_change_on_resume();
  settings.add("model.transe_epochs", transe_epochs);

  settings.add("model.triples", triples);
  settings.add("model.texts", texts);
  settings.add("model.infoboxes", infoboxes);
  settings.add("model.context_copy", context_copy);
  settings.add("model.dynamic_vocabulary", dynamic_vocabulary);
  settings.add("model.multi_reference_generation", multi_reference_generation);
  settings.add("model.multi_reference_selection", multi_reference_selection);
  settings.add("model.knowledge_copy", knowledge_copy);
  settings.add("model.knowledge_attention", knowledge_attention);
}

}  // namespace polymath::mske
