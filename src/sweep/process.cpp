#include "sweep/process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "common/errors.hpp"
#include "common/signals.hpp"
#include "sweep/sweep.hpp"

namespace polymath::sweep {
using namespace std::chrono_literals;
namespace {

/// A file for a child to write to: in memory, unless it has a path. Unlike a pipe it never fills.
class Sink : boost::noncopyable {
 public:
  explicit Sink(const Path& path)
      : descriptor_(path.empty() ? memfd_create("output", MFD_CLOEXEC)
                                 : open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail("cannot write {}: {}", path.string(), std::strerror(errno));
    start_ = lseek(descriptor_, 0, SEEK_END);
  }
  ~Sink() { close(descriptor_); }

  void redirect(int stream) const { dup2(descriptor_, stream); }
  std::string written() const {
    const std::string all = read_file(fmt::format("/proc/self/fd/{}", descriptor_), kLargestRecord);
    return all.substr(std::min(start_, all.size()));
  }

 private:
  int descriptor_;
  size_t start_ = 0;
};

}  // namespace

Process::Result Process::run() const {
  const Sink output({});
  const Sink errors(log);
  std::vector<std::string> own = words;
  std::vector<char*> arguments(own.size() + 1);
  std::ranges::transform(own, arguments.begin(), [](std::string& word) { return word.data(); });

  const pid_t child = fork();
  if (child < 0) fail("cannot start {}: {}", words.front(), std::strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    output.redirect(STDOUT_FILENO);
    errors.redirect(STDERR_FILENO);
    execvp(arguments.front(), arguments.data());
    _exit(kNotFound);
  }
  int status = 0;
  for (bool forwarded = false;;) {
    std::this_thread::sleep_for(20ms);
    if (waitpid(child, &status, WNOHANG) != 0) break;
    if (forwards_stop && stop_signalled() && !std::exchange(forwarded, true)) kill(child, SIGUSR1);
  }
  return {WIFSIGNALED(status) ? kSignalled + WTERMSIG(status) : WEXITSTATUS(status), output.written(),
          errors.written()};
}

}  // namespace polymath::sweep
