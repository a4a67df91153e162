#include "common/log.hpp"

#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "common/text.hpp"

namespace polymath::log {

void start(int rank) {
  auto logger =
      std::make_shared<spdlog::logger>("polymath", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  logger->set_pattern(rank == 0 ? "%T %^%l%$: %v" : fmt::format("%T %^%l%$: rank {}: %v", rank));
  logger->set_level(rank == 0 ? spdlog::level::info : spdlog::level::err);
  logger->flush_on(spdlog::level::info);
  // A log file on a full disk must not bury the message that says so.
  logger->set_error_handler([](const std::string& /*reason*/) {});
  spdlog::set_default_logger(std::move(logger));
}

void copy_to(const Path& file) {
  auto sink = std::make_shared<spdlog::sinks::basic_file_sink_mt>(file.string());
  sink->set_pattern("%Y-%m-%d %T %l: %v");
  spdlog::default_logger()->sinks().push_back(std::move(sink));
}

void write(Level level, std::string_view message) {
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  show_status("");
  spdlog::log(kLevels[static_cast<size_t>(level)], printable_lines(message));
}

bool on_terminal() {
  // mpirun gives its ranks pipes, so launch/run says what its own standard error is.
  static const bool kTerminal = isatty(STDERR_FILENO) != 0 || std::getenv("POLYMATH_TERMINAL") != nullptr;
  return kTerminal && spdlog::should_log(spdlog::level::info);
}

void show_status(std::string_view line) {
  // Wrapping is off while the line is drawn, or a narrow terminal would fill with copies of it.
  if (on_terminal()) fmt::print(stderr, "\r\x1b[K\x1b[?7l{}\x1b[?7h", printable(line));
}

}  // namespace polymath::log
