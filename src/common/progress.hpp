#pragma once

#include <boost/core/noncopyable.hpp>

#include <cstdint>
#include <string>
#include <string_view>

#include "common/stopwatch.hpp"

namespace polymath {

/// A bar with speed and time left on a terminal; a plain line now and then in a batch log.
class Progress : boost::noncopyable {
 public:
  Progress(std::string label, std::string unit, int64_t total, int64_t done = 0)
      : label_(std::move(label)), unit_(std::move(unit)), total_(total), done_at_start_(done) {}
  ~Progress();

  void update(int64_t done, std::string_view note = "");

 private:
  std::string label_;
  std::string unit_;
  int64_t total_;
  int64_t done_at_start_;
  Stopwatch since_start_;
  Stopwatch since_shown_;
};

}  // namespace polymath
