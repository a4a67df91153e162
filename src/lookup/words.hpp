#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/tokenizer.hpp"

namespace polymath::lookup {

struct TextWord {
  std::string key;  ///< as `normalize` gives it
  ByteRange bytes;
};

using TextWords = std::span<const TextWord>;

/// Runs of letters and digits. "19:15", "1,200.50", "Artist's" and "C++" are one word each, "&" is "and",
/// and "<5" is two.
std::vector<TextWord> words_in(std::string_view text);

/// Their keys, with a space between them.
std::string key_of(TextWords words);
inline std::string key_of(std::string_view text) { return key_of(words_in(text)); }

/// From the first to the last, of which there must be one.
inline ByteRange bytes_of(TextWords words) { return {words.front().bytes.begin, words.back().bytes.end}; }
inline bool overlap(ByteRange one, ByteRange other) { return one.begin < other.end && other.begin < one.end; }

bool has_digit(std::string_view text);
bool is_capitalized(std::string_view text);
std::string capitalized(std::string_view text);

/// Each is trimmed, and none spans lines unless a line ends inside it.
std::vector<ByteRange> sentences_in(std::string_view text);

/// The trimmed pieces between separators, less the empty ones.
std::vector<std::string_view> split_on(std::string_view text, std::string_view separators);

}  // namespace polymath::lookup
