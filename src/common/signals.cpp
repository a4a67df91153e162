#include "common/signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace polymath {
namespace {

std::atomic<int> last_signal = 0;

}  // namespace

void catch_stop_signals() {
  sigset_t caught;
  sigemptyset(&caught);
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    struct sigaction action{};
    action.sa_handler = [](int number) { last_signal = number; };
    action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    sigaction(signal, &action, nullptr);
    sigaddset(&caught, signal);
  }
  // launch/run holds them back while the program loads.
  pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
}

int last_stop_signal() { return last_signal; }

}  // namespace polymath
