#pragma once

#include <string>
#include <thread>

#include "common/files.hpp"

namespace polymath {

/// Keeps a second job out of a folder, with no help from flock. The holder rewrites its lock file every
/// second. A lock is taken over at once if its holder is seen to be dead, as it can be on the same host, and
/// otherwise when the file has stood still for `patience` seconds. Clocks are never compared.
class FolderLock : boost::noncopyable {
 public:
  static constexpr double kPatience = 20;

  /// Refuses a folder that is in use.
  explicit FolderLock(const Path& folder, double patience = kPatience);
  ~FolderLock();

  /// Throws if another job has taken over, as it may while this one is suspended.
  void confirm() const;

  /// Whether the folder's lock was renewed lately, by this host's clock. It is a hint, not a guard.
  static bool seems_held(const Path& folder);

 private:
  bool is_ours() const;

  Path path_;
  std::string holder_;
  std::jthread heart_;
};

}  // namespace polymath
