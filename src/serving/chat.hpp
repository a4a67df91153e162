#pragma once

#include "inference/loaded_run.hpp"

namespace polymath {

/// Answers standard input on standard output until it ends. A bad line is answered with its fault, and the
/// chat goes on.
ExitStatus chat(World& world, const RunOptions& options);

}  // namespace polymath
