#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace polymath {

/// A longer name is not looked for in text.
inline constexpr size_t kLongestName = 1024;

/// Finds which of many names a text starts with. A sorted list serves as the trie.
class NameIndex {
 public:
  NameIndex() = default;
  explicit NameIndex(std::vector<std::string> names) : names_(std::move(names)) {
    if (!std::ranges::is_sorted(names_)) std::ranges::sort(names_);
    const auto repeats = std::ranges::unique(names_);
    names_.erase(repeats.begin(), repeats.end());
  }

  int32_t size() const { return static_cast<int32_t>(names_.size()); }
  /// The number of a name that is in the index; for any other, that of the next one.
  int32_t number_of(std::string_view name) const {
    return static_cast<int32_t>(std::ranges::lower_bound(names_, name, std::less()) - names_.begin());
  }

  /// Calls `found(number, length)` for each name that `text` starts with, shortest first.
  template <class Found>
  void for_each_prefix(std::string_view text, Found found) const {
    std::span<const std::string> range = names_;
    for (size_t depth = 0; depth < std::min(text.size(), kLongestName) && !range.empty(); ++depth) {
      const auto byte_of = [depth](std::string_view name) {
        return depth < name.size() ? static_cast<uint8_t>(name[depth]) : -1;
      };
      range = std::ranges::equal_range(range, byte_of(text), {}, byte_of);
      if (!range.empty() && range.front().size() == depth + 1) {
        found(static_cast<int32_t>(range.data() - names_.data()), depth + 1);
      }
    }
  }

 private:
  std::vector<std::string> names_;
};

}  // namespace polymath
