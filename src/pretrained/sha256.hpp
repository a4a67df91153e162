#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

namespace polymath {

/// In hexadecimal.
std::string sha256_of(std::istream&& bytes);

/// Whether a text is so many digits of lower-case hexadecimal.
inline bool is_hexadecimal(std::string_view text, size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

inline constexpr size_t kSha1Digits = 40;
inline constexpr size_t kSha256Digits = 64;

}  // namespace polymath
