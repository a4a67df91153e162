#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/files.hpp"

// What the readers of text share. A line ends in LF, CRLF or CR.
namespace polymath {

int64_t count_line_ends(std::string_view text);
std::string with_line_feeds(std::string_view text);

/// Refuses other bytes, and NUL, naming their line. `text` starts on `line` of `file`.
void require_utf8(std::string_view text, std::string_view file, int64_t line);

/// A file's stem, with its accents composed as people type them and not as macOS stores them.
std::string name_from(const Path& file);

}  // namespace polymath
