#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "models/lm/config.hpp"
#include "samples/answer.hpp"
#include "text/vocabulary.hpp"

// One turn's knowledge, of all four kinds, as things that a prompt can show and an answer can refer to. Each
// has a label once the prompt has shown it.
namespace polymath::lm {

using Words = std::vector<OutputToken>;

Words words_of(const Context& context, const Context::Text& text, Origin origin);
/// With a space for any gap.
std::string joined(std::span<const OutputToken> words);

/// A row, an infobox, or the triples of one head.
struct Record {
  /// Turns count back from the answer: the last is 1 ago, and 0 is never.
  struct Value {
    std::string column;
    Words words;
    std::string text;  ///< its words, joined
    int32_t said_ago = 0;
    int32_t asked_ago = 0;         ///< by the other side
    bool is_nearly_asked = false;  ///< by something like it, and not in whole
    bool fits = false;             ///< whether it is the value that was last asked for in its column
    std::string key;               ///< that refers to it, if any does
  };

  Origin::Kind kind;
  std::string table;          ///< of a row
  std::vector<Value> values;  ///< the first names it
  bool is_shared = false;
  std::string label;

  const Value& name() const { return values.front(); }
  /// How well it answers to what was asked. A later question outweighs all before it, and a name outweighs
  /// values.
  double fit() const;
};

/// A passage, or an infobox's long value.
struct Document {
  OutputToken title;  ///< empty for a system or tool message
  Words words;
  bool is_shared = false;
  bool is_opening_prompt = false;
  std::string label;
};

/// A name, number or address that the vocabulary lacks, and that only this dialogue may know.
struct RareValue {
  Words words;
  std::string label;
};

struct Facts {
  Facts(const Context& context, const Vocabulary& vocabulary, const Config& config);

  /// Those of one table and one first column, or all of triples, or the infobox. In each the best come first.
  std::vector<std::vector<Record>> groups;
  std::vector<Document> documents;
  std::vector<RareValue> rare_values;              ///< the latest first
  std::set<std::string, std::less<>> asked_words;  ///< of the other side's recent turns
};

}  // namespace polymath::lm
