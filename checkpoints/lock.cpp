#include "checkpoints/lock.hpp"

#include <fcntl.h>

#include <cerrno>
#include <condition_variable>
#include <cstring>
#include <map>
#include <sstream>

#include "common/errors.hpp"
#include "common/log.hpp"
#include "common/machine.hpp"
#include "common/stopwatch.hpp"
#include "common/text.hpp"

// Locks are numbered, and taking over means creating the next number exclusively. So of two jobs that find
// one stale lock, only one wins.
namespace polymath {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
namespace {

/// A process that was just killed takes a moment to go.
constexpr double kSecondsToDie = 3;

std::string contents_of(const Path& path) { return read_if_present(path).value_or(""); }

std::map<int64_t, Path> locks_in(const Path& folder) {
  std::map<int64_t, Path> locks;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("lock.") && name.find_first_not_of("0123456789", 5) == std::string::npos) {
      locks[std::strtoll(&name[5], nullptr, 10)] = entry.path();
    }
  }
  return locks;
}

/// Equal for processes that can see each other's ids.
std::string process_space() {
  std::error_code absent;
  return fmt::format("{}/{}/{}", host_name(), trim(contents_of("/proc/sys/kernel/random/boot_id")),
                     fs::read_symlink("/proc/self/ns/pid", absent).string());
}

/// Tells a process from a later one with its id. Empty if it is dead.
std::string birth_of(std::string_view process) {
  const std::string status = contents_of(fmt::format("/proc/{}/stat", process));
  const auto fields = split_on_blanks(std::string_view(status).substr(status.rfind(')') + 1));
  return fields.size() < 20 || fields[0] == "Z" ? "" : std::string(fields[19]);
}

struct Holder {
  std::string space, process, birth;

  explicit Holder(const std::string& lock) { std::istringstream(lock) >> space >> process >> birth; }
  bool is_near() const { return !birth.empty() && space == process_space(); }
  bool is_alive() const { return birth_of(process) == birth; }
};

/// Returns once the lock is stale or gone.
void outwait(const Path& lock, double patience) {
  const std::string first = contents_of(lock);
  const Holder holder(first);
  const bool near = holder.is_near();
  if (!near)
    log::info("{} is from another host; waiting up to {} s to see whether its job lives", lock.string(),
              patience);
  for (const Stopwatch watch; fs::exists(lock); std::this_thread::sleep_for(50ms)) {
    if (near ? !holder.is_alive() : watch.seconds() > patience) return;
    if (near ? watch.seconds() > kSecondsToDie : contents_of(lock) != first && fs::exists(lock)) {
      refuse("{}: is locked by a live job, process {} on {}", lock.parent_path().string(), holder.process,
             holder.space.substr(0, holder.space.find('/')));
    }
  }
}

/// Opening the file anew for each beat is what makes NFS show it to other hosts.
bool write_beat(const Path& path, const std::string& holder, int64_t beat, int flags) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (descriptor < 0) return false;
  const std::string text = fmt::format("{} {}\n", holder, beat);
  const bool written = write(descriptor, text.data(), text.size()) == std::ssize(text);
  return close(descriptor) == 0 && written;
}

}  // namespace

FolderLock::FolderLock(const Path& folder, double patience)
    : holder_(fmt::format("{} {} {}", process_space(), getpid(), birth_of("self"))) {
  for (;;) {
    const auto earlier = locks_in(folder);
    if (!earlier.empty()) outwait(earlier.rbegin()->second, patience);
    // A lock that was released meanwhile starts the numbers again, for us as for a newcomer.
    if (locks_in(folder) != earlier) continue;
    path_ = folder / fmt::format("lock.{}", earlier.empty() ? 1 : earlier.rbegin()->first + 1);
    if (write_beat(path_, holder_, 0, O_CREAT | O_EXCL)) {
      for (const auto& [number, stale] : earlier) fs::remove(stale);
      break;
    }
    if (const int error = errno; error != EEXIST) {
      unlink(path_.c_str());
      fail("cannot write {}: {}", path_.string(), std::strerror(error));
    }
  }
  heart_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock guard(mutex);
    std::condition_variable_any nap;
    for (int64_t beat = 1; !nap.wait_for(guard, stop, 1s, [&] { return stop.stop_requested(); }); ++beat) {
      if (is_ours()) write_beat(path_, holder_, beat, 0);
    }
  });
}

FolderLock::~FolderLock() {
  heart_ = {};
  if (is_ours()) unlink(path_.c_str());
}

bool FolderLock::is_ours() const { return contents_of(path_).starts_with(holder_ + " "); }

void FolderLock::confirm() const {
  if (!is_ours())
    fail("{}: this job's lock is gone; another job may have taken over the folder",
         path_.parent_path().string());
}

bool FolderLock::seems_held(const Path& folder) {
  const auto locks = locks_in(folder);
  if (locks.empty()) return false;
  const Path& lock = locks.rbegin()->second;
  if (const Holder holder(contents_of(lock)); holder.is_near()) return holder.is_alive();
  std::error_code gone;
  const auto renewed = fs::last_write_time(lock, gone);
  return !gone && fs::file_time_type::clock::now() - renewed < std::chrono::duration<double>(kPatience);
}

}  // namespace polymath
