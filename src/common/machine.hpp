#pragma once

#include <sched.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <string>

namespace polymath {

/// The cores that this process may run on.
inline cpu_set_t allowed_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return cores;
}

inline int64_t usable_cores() {
  const cpu_set_t cores = allowed_cores();
  return std::max(1, CPU_COUNT(&cores));
}

inline std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace polymath
