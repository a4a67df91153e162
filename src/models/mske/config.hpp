#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "common/settings.hpp"
#include "samples/input_limits.hpp"

namespace polymath {
class Model;
struct Lexicon;
}  // namespace polymath

namespace polymath::mske {

/// The defaults are the paper's, or where it is silent those of its authors' release.
struct Config {
  static constexpr std::string_view kName = "mske";

  int64_t word = 200;        ///< width of word and key embeddings, and of both transformers
  int64_t entity = 100;      ///< width of entity and relation embeddings
  int64_t position = 10;     ///< width of an infobox word's two position embeddings
  int64_t hidden = 512;      ///< of the GRUs
  int64_t readout = 1024;    ///< width of what the decoder reads from a reference
  int64_t generator = 1302;  ///< width of the layer before the vocabulary
  int64_t heads = 4;
  double dropout = 0.5;

  int64_t history_words = 35;  ///< the latest ones, with a mark at each turn's start
  int64_t response_words = 35;
  int64_t text_words = 100;
  int64_t infobox_words = 70;

  std::string word_vectors;  ///< a word2vec text file
  int64_t transe_epochs = 20;

  // The ablations of Tables 4 and 5.
  bool triples = true;
  bool texts = true;
  bool infoboxes = true;
  bool context_copy = true;
  bool dynamic_vocabulary = true;
  bool multi_reference_generation = true;
  bool multi_reference_selection = true;
  bool knowledge_copy = true;
  bool knowledge_attention = true;

  void declare(Settings& settings) {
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

  InputLimits limits() const {
    return {.history_words = history_words,
            .response_words = response_words,
            .text_words = texts ? text_words : 0,
            .infobox_words = infoboxes ? infobox_words : 0,
            .turn_mark = 1,
            .triples = triples,
            .tables = false};
  }
  std::shared_ptr<Model> build(const Lexicon& lexicon) const;
};

}  // namespace polymath::mske
