#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "common/files.hpp"

// A thin front for spdlog, which keeps its headers out of every other unit.
namespace polymath::log {

enum class Level : char { kInfo, kWarning, kError };

/// Sends the log to standard error. Ranks other than the first say only what went wrong.
void start(int rank = 0);
/// Appends the log to a file as well.
void copy_to(const Path& file);
void write(Level level, std::string_view message);

template <class... Args>
void info(fmt::format_string<Args...> message, Args&&... args) {
  write(Level::kInfo, fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
void warn(fmt::format_string<Args...> message, Args&&... args) {
  write(Level::kWarning, fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> message, Args&&... args) {
  write(Level::kError, fmt::format(message, std::forward<Args>(args)...));
}

/// Whether a person is watching this rank's standard error.
bool on_terminal();
/// Shows a line on the terminal until the next one, or the next message, replaces it.
void show_status(std::string_view line);

}  // namespace polymath::log
