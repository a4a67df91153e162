#pragma once

#include <string_view>

#include "models/lm/references.hpp"
#include "text/tokenizer.hpp"

namespace polymath::lm {

/// The words of what the network wrote, cut as the pack's are, with each reference's in its place. What a
/// limit on the length left of a reference or a character is dropped.
Words fill_references(std::string_view written, const References& references, const Context& context,
                      Tokenizer& tokenizer);

}  // namespace polymath::lm
