#pragma once

#include <cstdint>
#include <thread>

namespace polymath {

/// Ends this process when its main thread has hung, even where no other rank is there to notice, and says
/// which step a rank was in when it was told to end.
class Watchdog {
 public:
  /// Zero seconds is for ever.
  Watchdog(int rank, double seconds);

  /// Says that the main thread lives.
  static void feed();
  static void enter_step(int64_t step);
  static int64_t step();

 private:
  std::jthread thread_;
};

}  // namespace polymath
