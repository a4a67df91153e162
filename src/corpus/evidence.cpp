#include "corpus/evidence.hpp"

#include <fmt/core.h>

#include <ranges>
#include <utility>

namespace polymath {
namespace {

constexpr size_t kMostWords = 100;

std::string fact_of(const EncodedDialogue& dialogue, Word subject, Word key, std::string_view value) {
  return fmt::format("{} · {}: {}", dialogue.spelling(subject), dialogue.spelling(key), value);
}

std::string evidence_of_cell(const EncodedDialogue& dialogue, int32_t index) {
  const auto& cells = dialogue.cells;
  const auto& cell = cells[index];
  int32_t name = index;
  while (name > 0 && cells[name - 1].table == cell.table && cells[name - 1].row == cell.row) --name;
  const std::string_view value = dialogue.spelling(cell.value);
  return name == index ? std::string(value) : fact_of(dialogue, cells[name].value, cell.column, value);
}

}  // namespace

std::string text_of(const EncodedDialogue& dialogue, Span tokens, size_t most_words) {
  std::string text;
  for (const auto& token :
       slice(dialogue.tokens, tokens) | std::views::take(std::min<size_t>(most_words, tokens.size()))) {
    if (token.spaced != 0 && !text.empty()) text += ' ';
    text += dialogue.spelling(token.word);
  }
  return std::cmp_greater(tokens.size(), most_words) ? text + " …" : text;
}

std::string evidence_of(Origin origin, const EncodedDialogue& dialogue) {
  switch (origin.kind) {
    case Origin::kTurn:
      return text_of(dialogue, dialogue.turns[origin.index].tokens, kMostWords);
    case Origin::kTriple: {
      const auto [head, relation, tail] = dialogue.triples[origin.index];
      return fact_of(dialogue, head, relation, dialogue.spelling(tail));
    }
    case Origin::kText:
      return text_of(dialogue, dialogue.texts[origin.index].tokens, kMostWords);
    case Origin::kField: {
      const auto& [title, key, tokens] = dialogue.fields[origin.index];
      return fact_of(dialogue, title, key, text_of(dialogue, tokens, kMostWords));
    }
    case Origin::kCell:
      return evidence_of_cell(dialogue, origin.index);
    case Origin::kVocabulary:
      break;
  }
  return {};
}

}  // namespace polymath
