#pragma once

#include <string>

#include "inference/loaded_run.hpp"
#include "samples/answer.hpp"

namespace polymath {

/// Answers standard input on standard output. A bad line gets an error, and the chat goes on.
ExitStatus chat(World& world, const RunOptions& options);

/// An answer, and under it the evidence for what it copied. No control character but a line feed gets
/// through.
std::string for_terminal(const Answer& answer);

/// One line, in which even the control characters that JSON allows are escaped.
std::string for_pipe(const JsonObject& json);

}  // namespace polymath
