#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "common/text.hpp"

namespace polymath {

/// What an importer read and what it could not place, in the order of first mention.
class Report {
 public:
  void file(std::string_view path) { files_ += fmt::format("  {}\n", path); }

  void read(std::string_view what, size_t count = 1) {
    if (count > 0) tally(read_, what, "").count += count;
  }

  /// The first example of each kind is shown.
  void unplaced(std::string_view what, std::string_view example) { ++tally(unplaced_, what, example).count; }

  void unplaced(std::string_view what, std::string_view value, std::string_view dialogue_id) {
    unplaced(what, fmt::format("{} in {}", quote(value), dialogue_id));
  }

  std::string text() const {
    std::string text = files_.empty() ? "" : "Files:\n" + files_;
    text += "Read:\n";
    for (const Tally& line : read_) text += fmt::format("{:>9} {}\n", line.count, line.what);
    text += unplaced_.empty() ? "Could not place: nothing\n" : "Could not place:\n";
    for (const Tally& line : unplaced_)
      text += fmt::format("{:>9} {} (first: {})\n", line.count, line.what, line.example);
    return text;
  }

 private:
  struct Tally {
    std::string what;
    std::string example;
    size_t count = 0;
  };

  static Tally& tally(std::vector<Tally>& tallies, std::string_view what, std::string_view example) {
    const auto found = std::ranges::find(tallies, what, &Tally::what);
    if (found != tallies.end()) return *found;
    return tallies.emplace_back(Tally{std::string(what), std::string(example)});
  }

  std::string files_;
  std::vector<Tally> read_;
  std::vector<Tally> unplaced_;
};

}  // namespace polymath
