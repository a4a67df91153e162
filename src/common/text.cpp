#include "common/text.hpp"

#include <fmt/ranges.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "common/utf8.hpp"

namespace polymath {
namespace {

constexpr size_t kLongestQuotation = 80;

}  // namespace

size_t find_invalid_utf8(std::string_view bytes) {
  for (size_t offset = 0; offset < bytes.size();) {
    const size_t start = offset;
    if (next_character(bytes, offset) < 0) return start;
  }
  return std::string_view::npos;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string_view trim(std::string_view text) {
  while (!text.empty()) {
    size_t first_end = 0;
    size_t last_begin = text.size();
    if (u_isUWhiteSpace(next_character(text, first_end))) {
      text.remove_prefix(first_end);
    } else if (u_isUWhiteSpace(previous_character(text, last_begin))) {
      text = text.substr(0, last_begin);
    } else {
      break;
    }
  }
  return text;
}

bool is_punctuation(std::string_view word) {
  for (size_t offset = 0; offset < word.size();) {
    if (u_isalnum(next_character(word, offset))) return false;
  }
  return true;
}

std::vector<std::string_view> split_on_blanks(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (size_t begin = text.find_first_not_of(" \t"); begin != std::string_view::npos;) {
    const size_t end = text.find_first_of(" \t", begin);
    pieces.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(" \t", end);
  }
  return pieces;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line.begin(), line.end());
  return text.empty() ? std::vector{text} : lines;
}

std::string fold_case(std::string_view text) {
  std::string folded(text);
  for (size_t offset = 0; offset < text.size();) {
    size_t start = offset;
    const UChar32 character = next_character(text, offset);
    const UChar32 plain = character < 0 ? character : u_foldCase(character, U_FOLD_CASE_DEFAULT);
    if (plain != character && U8_LENGTH(plain) == U8_LENGTH(character)) {  // NOLINT
      U8_APPEND_UNSAFE(folded, start, plain);                              // NOLINT
    }
  }
  return folded;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    const UChar32 character = next_character(text, offset);
    constexpr uint32_t kControls = U_GC_CC_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK;
    if (character < 0 || u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL)) {
      shown += '?';
    } else if ((U_GET_GC_MASK(character) & kControls) != 0) {
      shown += u_isUWhiteSpace(character) ? ' ' : '?';
    } else {
      shown += text.substr(start, offset - start);
    }
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  return fmt::to_string(fmt::join(split_lines(text) | std::views::transform(printable), "\n"));
}

std::string quote(std::string_view text) {
  size_t end = 0;
  while (end < std::min(text.size(), kLongestQuotation)) next_character(text, end);
  return fmt::format("'{}{}'", printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

std::string csv_field(std::string_view text) {
  if (text.find_first_of(",;\"\t\r\n") == std::string_view::npos) return std::string(text);
  std::string field = "\"";
  for (const char byte : text) field.append(byte == '"' ? 2 : 1, byte);
  return field + '"';
}

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t substituted = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substituted, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  const std::string typed = fold_case(word.substr(0, kLongestQuotation));
  return *std::ranges::min_element(candidates, {},
                                   [&](std::string_view known) { return edit_distance(typed, known); });
}

}  // namespace polymath
