#include "importers/report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace polymath {

Report::Tally& Report::tally(std::vector<Tally>& tallies, std::string_view what, std::string_view example) {
  const auto found = std::ranges::find(tallies, what, &Tally::what);
  return found != tallies.end() ? *found
                                : tallies.emplace_back(Tally{std::string(what), std::string(example)});
}

void Report::file(std::string_view path) { files_ += fmt::format("  {}\n", path); }

void Report::read(std::string_view what, size_t count) {
  if (count > 0) tally(read_, what, "").count += count;
}

void Report::unplaced(std::string_view what, std::string_view example) {
  ++tally(unplaced_, what, example).count;
}

std::string Report::text() const {
  std::string text = files_.empty() ? "" : "Files:\n" + files_;
  text += "Read:\n";
  for (const Tally& line : read_) text += fmt::format("{:>9} {}\n", line.count, line.what);
  text += unplaced_.empty() ? "Could not place: nothing\n" : "Could not place:\n";
  for (const Tally& line : unplaced_) {
    text += fmt::format("{:>9} {} (first: {})\n", line.count, line.what, line.example);
  }
  return text;
}

}  // namespace polymath
