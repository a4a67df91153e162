#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/files.hpp"

namespace polymath::sweep {

using StopWish = std::function<bool()>;

/// Another program, started with no shell between. It does not outlive this one.
struct Process {
  std::vector<std::string> words;
  Path log;                ///< if there is one, its standard error is appended there
  StopWish wants_to_stop;  ///< if there is one: once it says so, the program gets SIGUSR1

  struct Result {
    int status;  ///< as a shell has it: 127 if there is no such program, 128 and up for a signal
    std::string output;
    std::string errors;
  };
  static constexpr int kNotFound = 127;
  static constexpr int kSignalled = 128;

  Result run() const;
};

}  // namespace polymath::sweep
