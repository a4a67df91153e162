#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace polymath {

enum ExitStatus : int { kFinished = 0, kFailed = 1, kBadInput = 2, kRequeue = 75 };

/// A fault in what the user gave us. The message says where and why.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw std::runtime_error(fmt::format(message, std::forward<Args>(args)...));
}

inline ExitStatus status_of(const std::exception& error) {
  return dynamic_cast<const InputError*>(&error) != nullptr ? kBadInput : kFailed;
}

}  // namespace polymath
