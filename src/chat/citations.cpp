#include "chat/citations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "corpus/evidence.hpp"

namespace polymath {
namespace {

/// Writes "name: Elm Inn | near: Bay, Pier".
class Record {
 public:
  void add(std::string_view key, std::string_view value) {
    text_ += key_ == key ? ", " : fmt::format("{}{}: ", key_ ? " | " : "", key);
    text_ += value;
    key_ = key;
  }
  const std::string& text() const { return text_; }

 private:
  std::optional<std::string_view> key_;
  std::string text_;
};

std::string evidence_of(Origin origin, const Sample& sample) {
  const EncodedDialogue& dialogue = *sample.dialogue;
  Record record;
  switch (origin.kind) {
    case Origin::kTurn:
      return text_of(dialogue, dialogue.turns[origin.index].tokens);
    case Origin::kTriple: {
      const auto [head, relation, tail] = dialogue.triples[origin.index];
      return fmt::format("{} | {} | {}", dialogue.spelling(head), dialogue.spelling(relation),
                         dialogue.spelling(tail));
    }
    case Origin::kText:
      return text_of(dialogue, dialogue.texts[origin.index].tokens);
    case Origin::kField:
      for (const auto& field : slice(dialogue.fields, sample.view.fields))
        record.add(dialogue.spelling(field.key), text_of(dialogue, field.tokens));
      break;
    case Origin::kCell:
      for (const auto& cell : slice(dialogue.cells, sample.view.cells)) {
        if (cell.table == dialogue.cells[origin.index].table && cell.row == dialogue.cells[origin.index].row)
          record.add(dialogue.spelling(cell.column), dialogue.spelling(cell.value));
      }
      break;
    case Origin::kVocabulary:
      break;
  }
  return record.text();
}

/// A dialogue's own rows and triples are numbered on from the shared ones.
std::optional<Place> place_of(Origin origin, const EncodedDialogue& dialogue, const Picks::Sample& picked,
                              const KnowledgeStore& store) {
  if (origin.kind == Origin::kText && picked.text != Picks::kNone)
    return store.place(store.text_lines[picked.text]);
  if (origin.kind == Origin::kField && picked.infobox != Picks::kNone)
    return store.place(store.infobox_lines[picked.infobox]);
  if (origin.kind == Origin::kTriple && dialogue.triple_numbers[origin.index] < count_of(store.triples))
    return store.place(store.triple_lines[dialogue.triple_numbers[origin.index]]);
  if (origin.kind != Origin::kCell) return std::nullopt;
  const auto& cell = dialogue.cells[origin.index];
  if (cell.table >= count_of(store.tables) || cell.row >= store.tables[cell.table].rows.size())
    return std::nullopt;
  return store.place(store.row_lines[store.tables[cell.table].rows.begin + cell.row]);
}

bool is_fact(const Said& word, const EncodedDialogue& dialogue) {
  if (word.origin.kind != Origin::kTurn) return word.origin.kind != Origin::kVocabulary;
  const auto is_it = [&](Word value) { return dialogue.spelling(value) == word.text; };
  return std::ranges::any_of(dialogue.cells, is_it, &EncodedDialogue::Cell::value) ||
         std::ranges::any_of(dialogue.triples,
                             [&](const auto& triple) { return is_it(triple.head) || is_it(triple.tail); });
}

}  // namespace

std::vector<Citation> cite(std::span<const Said> answer, const Sample& sample, const Lexicon& lexicon,
                           const Picks& picks, const KnowledgeStore* store) {
  const EncodedDialogue& dialogue = *sample.dialogue;
  std::vector<Citation> citations;
  while (!answer.empty()) {
    const Origin origin = answer.front().origin;
    const bool is_passage = origin.kind == Origin::kText || origin.kind == Origin::kField;
    size_t length = 1;
    while (is_passage && length < answer.size() && answer[length].origin == origin) ++length;
    if (is_fact(answer.front(), dialogue)) {
      citations.push_back(
          {lexicon.join(answer.first(length), sample), origin.describe(dialogue), evidence_of(origin, sample),
           store != nullptr ? place_of(origin, dialogue, picks.samples.back(), *store) : std::nullopt});
    }
    answer = answer.subspan(length);
  }
  return citations;
}

}  // namespace polymath
