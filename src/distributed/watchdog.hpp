#pragma once

#include <cstdint>
#include <thread>

namespace polymath {

/// Ends this process when its main thread has hung, even where no other rank is there to notice, and logs
/// the step in which a rank got SIGTERM.
class Watchdog {
 public:
  /// Zero seconds is no timeout.
  Watchdog(int rank, double seconds);

  /// A heartbeat from the main thread.
  static void feed();
  static void enter_step(int64_t step);
  static int64_t step();

 private:
  std::jthread thread_;
};

}  // namespace polymath
