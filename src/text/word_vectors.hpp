#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "common/files.hpp"

namespace polymath {

/// Streams a word2vec text file: a word and its numbers on each line, under an optional line of "COUNT
/// WIDTH". `take` gets only the words that `wanted` accepts, so that a file of millions is read quickly.
void read_word_vectors(const Path& path, const std::function<bool(std::string_view)>& wanted,
                       const std::function<void(std::string_view, std::span<const float>)>& take);

}  // namespace polymath
