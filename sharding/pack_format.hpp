#pragma once

#include <array>
#include <type_traits>

#include "common/hdf5.hpp"
#include "corpus/encoded.hpp"

// What the pack's writer and reader agree on. docs/formats.md describes it for other programs.
namespace polymath {

inline constexpr hdf5::Format kPackFormat{"Polymath pack", 1};
inline constexpr size_t kDialogueArrays = 11;

/// Row n says where dialogue n starts in each array, and so where dialogue n - 1 ends.
using OffsetRow = std::array<int64_t, kDialogueArrays>;

/// Calls `visit(name, rows)` on each array, in the order of an OffsetRow.
template <class Dialogue, class Visit>
void for_each_array(Dialogue& dialogue, Visit visit) {
  visit("letters", dialogue.letters);
  visit("letter_ends", dialogue.letter_ends);
  visit("tokens", dialogue.tokens);
  visit("turns", dialogue.turns);
  visit("triples", dialogue.triples);
  visit("texts", dialogue.texts);
  visit("fields", dialogue.fields);
  visit("tables", dialogue.tables);
  visit("cells", dialogue.cells);
  visit("facts", dialogue.facts);
  visit("samples", dialogue.samples);
}

/// A struct is stored as a row of its integers. Chunks are small because training reads in shuffled order.
template <class Record>
constexpr hdf5::Layout layout_of() {
  static_assert(std::has_unique_object_representations_v<Record>);
  constexpr int64_t kChunkBytes = 4096;
  if (std::is_same_v<Record, char>) return {hdf5::Element::kByte, 1, kChunkBytes};
  if (std::is_same_v<Record, OffsetRow>) return {hdf5::Element::kInt64, kDialogueArrays, kChunkBytes};
  constexpr int64_t kRecordBytes = sizeof(Record);
  return {hdf5::Element::kInt32, kRecordBytes / 4, kChunkBytes};
}

}  // namespace polymath
