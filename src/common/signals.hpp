#pragma once

namespace polymath {

/// Makes SIGUSR1, SIGTERM and SIGINT only set a flag. A second SIGINT ends the process at once.
void catch_stop_signals();

/// Zero until one of them has come.
int last_stop_signal();
inline bool stop_signalled() { return last_stop_signal() != 0; }

}  // namespace polymath
