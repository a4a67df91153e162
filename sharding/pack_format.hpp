#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/hdf5.hpp"
#include "samples/encoded_dialogue.hpp"

// What the pack's writer and reader agree on. docs/formats.md describes it for other programs.

namespace polymath {

inline constexpr hdf5::Format kPackFormat{"Polymath pack", 3};

template <class T, class Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

/// Calls `visit(name, rows)` on each array that decides a fingerprint.
void for_each_array(MaybeConst<KnowledgeStore> auto& store, auto visit) {
  visit("knowledge/letters", store.strings.bytes);
  visit("knowledge/letter_ends", store.strings.ends);
  visit("knowledge/tables", store.tables);
  visit("knowledge/columns", store.columns);
  visit("knowledge/rows", store.rows);
  visit("knowledge/cells", store.cells);
  visit("knowledge/triples", store.triples);
  visit("knowledge/texts", store.passages);
  visit("knowledge/infoboxes", store.infoboxes);
  visit("knowledge/fields", store.fields);
  visit("knowledge/tokens", store.tokens);
}

/// In the order of the columns of `offsets`.
void for_each_array(MaybeConst<EncodedDialogue> auto& dialogue, auto visit) {
  visit("letters", dialogue.strings.bytes);
  visit("letter_ends", dialogue.strings.ends);
  visit("tokens", dialogue.tokens);
  visit("turns", dialogue.turns);
  visit("entities", dialogue.entities);
  visit("hits", dialogue.hits);
  visit("retrievals", dialogue.retrievals);
  for_each_array(dialogue.knowledge, visit);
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
