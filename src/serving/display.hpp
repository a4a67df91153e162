#pragma once

#include <string>

#include "samples/answer.hpp"

// What a chat writes. No control character of users' text gets through either way.

namespace polymath {

/// An answer with its line breaks, and under it each row, triple or passage with what was copied from it.
std::string for_terminal(const Answer& answer);

/// One line, in which even the control characters that JSON allows are escaped.
std::string for_pipe(const JsonObject& json);

}  // namespace polymath
