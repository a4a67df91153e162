#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/files.hpp"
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

/// Cuts plain text into passages as `read_document` does. Concatenated, they are the trimmed text.
void add_document(const std::string& title, std::string_view text, Tokenizer& tokenizer, KnowledgeSink& sink);

// What the readers share. A line ends in LF, CRLF or CR.
int64_t count_line_ends(std::string_view text);
std::string with_line_feeds(std::string_view text);

/// Refuses other bytes, and NUL, naming their line. `text` starts on `line` of `file`.
void require_utf8(std::string_view text, std::string_view file, int64_t line);

/// A file's stem, with its accents composed as people type them and not as macOS stores them.
std::string name_from(const Path& file);

}  // namespace polymath
