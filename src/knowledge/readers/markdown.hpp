#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// As much of Markdown as it takes to find a document's headings and the words that a reader sees.
namespace polymath::markdown {

/// A paragraph or a heading.
struct Block {
  std::string text;  ///< with a line for each of the file's
  int64_t line = 0;
  size_t level = 0;  ///< of a heading, from 1
  std::string gap;   ///< the white space before it
};

/// Which markup is parsed. Except with kAll, text stays as it is written.
enum class Markup : uint8_t { kNone, kOpeningHeading, kAll };

/// Lines end in LF. The title in front matter is a heading.
std::vector<Block> parse(std::string_view text, Markup markup);

}  // namespace polymath::markdown
