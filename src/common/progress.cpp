#include "common/progress.hpp"

#include <algorithm>
#include <cmath>

#include "common/log.hpp"

namespace polymath {
namespace {

constexpr double kSecondsBetweenBars = 0.2;
constexpr double kSecondsBetweenLines = 15;
constexpr int64_t kBarWidth = 20;

std::string clock_time(double seconds) {
  const int64_t whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::~Progress() { log::show_status(""); }

void Progress::update(int64_t done, std::string_view note) {
  const bool terminal = log::on_terminal();
  if (done <= done_at_start_ ||
      since_shown_.seconds() < (terminal ? kSecondsBetweenBars : kSecondsBetweenLines))
    return;
  since_shown_.restart();

  const int64_t total = std::max(total_, done);
  const double speed = static_cast<double>(done - done_at_start_) / since_start_.seconds();
  const std::string figures =
      fmt::format("{}/{}, {:.1f} {}/s, {} left{}{}", done, total, speed, unit_,
                  clock_time(static_cast<double>(total - done) / speed), note.empty() ? "" : ", ", note);
  if (terminal) {
    const std::string filled(done * kBarWidth / total, '=');
    log::show_status(fmt::format("{} [{:<{}}] {}", label_, filled, kBarWidth, figures));
  } else {
    log::info("{}: {}", label_, figures);
  }
}

}  // namespace polymath
