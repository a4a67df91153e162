#include "corpus/lexicon.hpp"

#include <fmt/core.h>

#include <array>

namespace polymath {
namespace {

constexpr std::array<std::pair<std::string_view, Vocabulary Lexicon::*>, 7> kVocabularies = {{
    {"words", &Lexicon::words},
    {"entities", &Lexicon::entities},
    {"relations", &Lexicon::relations},
    {"keys", &Lexicon::keys},
    {"tables", &Lexicon::tables},
    {"tags", &Lexicon::tags},
    {"values", &Lexicon::values},
}};

}  // namespace

std::string tag_of(const EncodedDialogue& dialogue, const EncodedDialogue::Cell& cell) {
  return fmt::format("@{}.{}", dialogue.spelling(dialogue.tables[cell.table]),
                     dialogue.spelling(cell.column));
}

std::string Lexicon::join(std::span<const Said> answer, const Sample& sample) const {
  if (tokenizer == TokenizerKind::kIcu) return spacing.join(answer, sample);
  std::string text;
  for (const Said& word : answer) text += (text.empty() ? "" : " ") + word.text;
  return text;
}

std::string Lexicon::to_json() const {
  JsonObject json;
  json.add("tokenizer", name_of(tokenizer));
  for (const auto& [name, vocabulary] : kVocabularies) json.add(name, (this->*vocabulary).words());
  return json.add_json("spacing", spacing.to_json()).text();
}

Lexicon Lexicon::from_json(const Json& json) {
  Lexicon lexicon;
  lexicon.tokenizer = parse_tokenizer(json.at("tokenizer").string());
  lexicon.spacing = Spacing::from_json(json.at("spacing"));
  for (const auto& [name, vocabulary] : kVocabularies) {
    std::vector<std::string> words;
    for (const Json& word : json.at(name).items()) words.push_back(word.string());
    lexicon.*vocabulary = Vocabulary(std::move(words));
  }
  return lexicon;
}

}  // namespace polymath
