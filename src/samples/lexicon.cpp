#include "samples/lexicon.hpp"

#include <fmt/core.h>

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

std::string tag_of(std::string_view table, std::string_view column) {
  return fmt::format("@{}.{}", table, column);
}

std::string Lexicon::describe() const {
  return fmt::format("vocabularies: {} words, {} entities, {} relations, {} infobox keys, {} tables",
                     words.words().size(), entities.words().size(), relations.words().size(),
                     keys.words().size(), tables.words().size());
}

std::string Lexicon::to_json() const {
  JsonObject json;
  json.add("tokenizer", name_of(tokenizer));
  if (!retrieval.legacy) json.add("passages", retrieval.passages);
  for (const auto& [name, vocabulary] : kVocabularies) json.add(name, (this->*vocabulary).words());
  spacing.add_to(json);
  if (!prompt.empty()) json.add("prompt", prompt);
  if (!has_log) json.add("has_log", false);
  if (language.empty()) return json.text();
  JsonObject sentences;
  for (const auto& [key, sentence] : voice) sentences.add(key, sentence);
  return json.add("language", language).add("voice", sentences).text();
}

Lexicon Lexicon::from_json(const std::string& text, const Path& file) {
  const JsonDocument document(text, file.string());
  const Json json = document.root();
  const auto passages = json.find("passages");
  Lexicon lexicon{.retrieval = {.passages = passages ? passages->integer() : 1, .legacy = !passages}};
  lexicon.tokenizer = parse_tokenizer(json.at("tokenizer").string());
  lexicon.spacing = Spacing::from_json(json);
  if (const auto prompt = json.find("prompt")) lexicon.prompt = prompt->string();
  lexicon.has_log = !json.find("has_log");
  if (const auto language = json.find("language")) {
    for (const Json& file : language->items()) lexicon.language.push_back(file.string());
    for (const Json& sentence : json.at("voice").members()) lexicon.voice[sentence.key()] = sentence.string();
  }
  for (const auto& [name, vocabulary] : kVocabularies) {
    std::vector<std::string> words;
    for (const Json& word : json.at(name).items()) words.push_back(word.string());
    lexicon.*vocabulary = Vocabulary(std::move(words));
  }
  return lexicon;
}

}  // namespace polymath
