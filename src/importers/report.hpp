#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace polymath {

/// What an importer read and what it could not place, in the order of first mention.
class Report {
 public:
  void file(std::string_view path);
  void read(std::string_view what, size_t count = 1);
  /// The first example of each kind is shown.
  void unplaced(std::string_view what, std::string_view example);

  std::string text() const;

 private:
  struct Tally {
    std::string what;
    std::string example;
    size_t count = 0;
  };

  static Tally& tally(std::vector<Tally>& tallies, std::string_view what, std::string_view example);

  std::string files_;
  std::vector<Tally> read_;
  std::vector<Tally> unplaced_;
};

}  // namespace polymath
