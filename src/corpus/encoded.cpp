#include "corpus/encoded.hpp"

#include <fmt/core.h>

namespace polymath {

std::string Origin::describe(const EncodedDialogue& dialogue) const {
  switch (kind) {
    case kTurn:
      return fmt::format("turns[{}]", index);
    case kTriple:
      return fmt::format("triples[{}]",
                         dialogue.triple_numbers.empty() ? index : dialogue.triple_numbers[index]);
    case kText:
      return fmt::format("texts.{}", dialogue.spelling(dialogue.texts[index].title));
    case kField: {
      const auto& field = dialogue.fields[index];
      return fmt::format("infoboxes.{}.{}", dialogue.spelling(field.title), dialogue.spelling(field.key));
    }
    case kCell: {
      const auto& cell = dialogue.cells[index];
      return fmt::format("tables.{}[{}].{}", dialogue.spelling(dialogue.tables[cell.table]), cell.row,
                         dialogue.spelling(cell.column));
    }
    case kVocabulary:
      break;
  }
  return "vocabulary";
}

}  // namespace polymath
