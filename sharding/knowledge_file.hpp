#pragma once

#include <optional>
#include <string_view>

#include "common/hdf5.hpp"
#include "knowledge/store.hpp"

// Shared knowledge on disk: the group `knowledge` of a pack, and of the copy that a run keeps.
namespace polymath {

/// Returns a hash of the content, in which the names of files and the numbers of lines have no part.
uint64_t write_store(hdf5::File& file, const KnowledgeStore& store);
KnowledgeStore read_store(const hdf5::File& file);

void write_knowledge_file(const Path& path, const KnowledgeStore& store);
/// Nothing if there is no such file, or it holds other knowledge.
std::optional<KnowledgeStore> read_knowledge_file(const Path& path, std::string_view fingerprint);

}  // namespace polymath
