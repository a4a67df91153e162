#pragma once

#include "corpus/knowledge_files.hpp"

// A reader for each kind of knowledge file.
namespace polymath {

/// With its punctuation, about what a model reads of one text.
inline constexpr size_t kPassageWords = 120;

void read_table(const Path& file, KnowledgeSink& sink);
void read_triples(const Path& file, KnowledgeSink& sink);
void read_document(const Path& file, KnowledgeSink& sink);
void read_infoboxes(const Path& file, KnowledgeSink& sink);

}  // namespace polymath
