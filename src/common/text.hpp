#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace polymath {

/// The offset of the first byte that is not UTF-8, or npos.
size_t find_invalid_utf8(std::string_view bytes);

std::string_view without_byte_order_mark(std::string_view text);

/// Without the Unicode white space at either end.
std::string_view trim(std::string_view text);

/// Whether it has no letter or digit.
bool is_punctuation(std::string_view word);

/// The pieces between spaces and tabs.
std::vector<std::string_view> split_on_blanks(std::string_view text);

/// The pieces between line feeds, of which there is at least one.
std::vector<std::string_view> split_lines(std::string_view text);

/// Folds letter case where that keeps every byte offset, as it does for all but a few letters.
std::string fold_case(std::string_view text);

/// The user's text on one line that a terminal only shows: line breaks and tabs become spaces, and control
/// characters, overrides of direction and stray bytes become question marks.
std::string printable(std::string_view text);
/// The same, but line feeds stay.
std::string printable_lines(std::string_view text);

/// The user's text in single quotes for a message, cut short if it is long.
std::string quote(std::string_view text);

/// In double quotes if a separator, quote or line break requires them.
std::string csv_field(std::string_view text);

/// Levenshtein's, in bytes.
size_t edit_distance(std::string_view from, std::string_view to);

/// The candidate with the least edit distance to a mistyped word.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace polymath
