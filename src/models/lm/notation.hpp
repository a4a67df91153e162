#pragma once

#include <string>
#include <string_view>

#include "pretrained/bpe.hpp"

// How text is spelled for the network. Braces belong to references, so any in users' text become full-width.
namespace polymath::lm {

inline constexpr char kOpen = '{';
inline constexpr char kClose = '}';

/// For what a speaker said.
std::string escaped(std::string_view text, const Bpe& tokenizer);
std::string unescaped(std::string text);

/// For knowledge, which must keep to its line and its cell. Each character gives one.
std::string escaped_value(std::string_view text, const Bpe& tokenizer);

}  // namespace polymath::lm
