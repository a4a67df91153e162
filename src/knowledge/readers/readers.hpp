#pragma once

#include "knowledge/knowledge_files.hpp"
#include "text/tokenizer.hpp"

// A reader for each kind of knowledge file.
namespace polymath {

/// With its punctuation, about what a model reads of one text.
inline constexpr size_t kPassageWords = 120;

void read_table(const Path& file, KnowledgeSink& sink);
void read_triples(const Path& file, KnowledgeSink& sink);
void read_document(const Path& file, KnowledgeSink& sink);
void read_infoboxes(const Path& file, KnowledgeSink& sink);

/// Cuts plain text into passages as `read_document` does. End to end they are the text, less white space at
/// its ends.
void add_document(const std::string& title, std::string_view text, Tokenizer& tokenizer, KnowledgeSink& sink);

}  // namespace polymath
