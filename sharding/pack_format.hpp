#pragma once

#include <concepts>
#include <type_traits>

#include "common/hdf5.hpp"
#include "corpus/shared/picks.hpp"

// What the pack's writer and reader agree on. docs/formats.md describes it for other programs.
namespace polymath {

inline constexpr hdf5::Format kPackFormat{"Polymath pack", 2};

template <class T, class Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

/// Calls `visit(name, rows)` on each array, in the order of the columns of `offsets`.
void for_each_array(MaybeConst<EncodedDialogue> auto& dialogue, auto visit) {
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

void for_each_array(MaybeConst<Picks> auto& picks, auto visit) {
  visit("samples", picks.samples);
  visit("facts", picks.facts);
  visit("runs", picks.runs);
  visit("said", picks.said);
}

constexpr int64_t kChunkBytes = 4096;

/// A struct is stored as a row of its integers. Chunks are small because training reads in shuffled order.
template <class Record>
constexpr hdf5::Layout layout_of() {
  static_assert(std::has_unique_object_representations_v<Record>);
  if (std::is_same_v<Record, char>) return {hdf5::Element::kByte, 1, kChunkBytes};
  constexpr int64_t kRecordBytes = sizeof(Record);
  return {hdf5::Element::kInt32, kRecordBytes / 4, kChunkBytes};
}

/// Row n of `offsets` says where dialogue n starts in each array, and so where dialogue n - 1 ends.
template <class Arrays>
hdf5::Layout layout_of_offsets() {
  const Arrays example;
  int64_t arrays = 0;
  for_each_array(example, [&](const char* /*name*/, const auto& /*rows*/) { ++arrays; });
  return {hdf5::Element::kInt64, arrays, kChunkBytes};
}

inline hdf5::Array open_array(const hdf5::File& file, const std::string& name, const hdf5::Layout& layout) {
  hdf5::Array array = file.open_array(name, layout.element);
  const int64_t element_bytes = layout.element == hdf5::Element::kByte    ? 1
                                : layout.element == hdf5::Element::kInt64 ? 8
                                                                          : 4;
  if (array.row_bytes() != layout.columns * element_bytes)
    refuse("the pack is damaged: {} has rows of the wrong width", name);
  return array;
}

template <class Record>
std::vector<Record> read_array(const hdf5::File& file, const std::string& name) {
  const hdf5::Array array = open_array(file, name, layout_of<Record>());
  std::vector<Record> rows(array.rows());
  array.read(0, array.rows(), rows.data());
  return rows;
}

}  // namespace polymath
