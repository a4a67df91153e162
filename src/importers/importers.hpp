#pragma once

#include <optional>
#include <string>

#include "common/files.hpp"

namespace polymath {

struct ImportOptions {
  std::string format;
  std::optional<Path> source;
  Path out;
  std::optional<Path> splits;  ///< ids under train, valid and test, in place of the corpus's own split
};

/// The formats, as a list for people to read.
std::string import_formats();

/// Writes {train,valid,test}.jsonl and returns a report of what was read and what could not be placed.
std::string import_corpus(const ImportOptions& options);

}  // namespace polymath
