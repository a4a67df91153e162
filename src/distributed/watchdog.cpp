#include "distributed/watchdog.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <utility>

#include "common/errors.hpp"
#include "common/log.hpp"
#include "common/signals.hpp"
#include "common/stopwatch.hpp"

namespace polymath {
using namespace std::chrono_literals;
namespace {

std::atomic<int64_t> heartbeats = 0;
std::atomic<int64_t> current_step = 0;

/// Other ranks report first, since their pings also find a rank whose every thread is frozen.
constexpr double kSecondsOfGrace = 10;
constexpr unsigned kSecondsToReport = 5;

void watch(const std::stop_token& stop, int rank, double seconds) {
  Stopwatch since_heartbeat;
  bool announced = false;
  for (int64_t seen = -1; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) {
    if (const int64_t now = heartbeats; std::exchange(seen, now) != now) since_heartbeat.restart();
    if (seconds > 0 && since_heartbeat.seconds() > seconds + kSecondsOfGrace) {
      alarm(kSecondsToReport);  // the log may be on the very file system that hangs
      log::error("rank {} hangs in step {}: no progress for {} s (train.hang_seconds)", rank,
                 current_step.load(), seconds);
      std::_Exit(kFailed);
    }
    // When a rank dies, the launcher sends SIGTERM to the others a moment before it kills them. Of any two
    // ranks, one is left to name the step.
    if (last_stop_signal() == SIGTERM && rank < 2 && !std::exchange(announced, true)) {
      // Bypasses the log, which prints only errors on ranks other than the first.
      std::fputs(fmt::format("rank {} got SIGTERM in step {}\n", rank, current_step.load()).c_str(), stderr);
    }
  }
}

}  // namespace

Watchdog::Watchdog(int rank, double seconds) : thread_(watch, rank, seconds) {}

void Watchdog::feed() { ++heartbeats; }

void Watchdog::enter_step(int64_t step) {
  current_step = step;
  feed();
}

int64_t Watchdog::step() { return current_step; }

}  // namespace polymath
