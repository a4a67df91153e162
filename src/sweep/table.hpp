#pragma once

#include <string>
#include <vector>

namespace polymath::sweep {

/// Rows of one length; the first is the heading.
using Table = std::vector<std::vector<std::string>>;

std::string as_text(const Table& table);
std::string as_markdown(const Table& table);
/// RFC 4180. The first column is users' text, which a spreadsheet must not take for a formula.
std::string as_csv(const Table& table);

/// Text that Markdown shows as it is.
std::string escape_markdown(std::string_view text);

}  // namespace polymath::sweep
