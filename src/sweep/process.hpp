#pragma once

#include <string>
#include <vector>

#include "common/files.hpp"

namespace polymath::sweep {

/// A child process, started without a shell. It is killed if this one ends.
struct Process {
  std::vector<std::string> words;
  Path log;                    ///< if set, standard error is appended there
  bool forwards_stop = false;  ///< whether a stop signal is passed on, as SIGUSR1

  struct Result {
    int status;  ///< as in a shell: 127 if there is no such program, 128 and up for a signal
    std::string output;
    std::string errors;
  };
  static constexpr int kNotFound = 127;
  static constexpr int kSignalled = 128;

  Result run() const;
};

}  // namespace polymath::sweep
