#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace polymath {

/// Items [begin, end) of an array.
struct Span {
  int32_t begin = 0;
  int32_t end = 0;
  int32_t size() const { return end - begin; }
  bool empty() const { return end == begin; }
  bool operator==(const Span&) const = default;
};

/// A size as a pack's arrays hold it.
int32_t count_of(const auto& items) { return static_cast<int32_t>(std::size(items)); }

void sort_distinct(auto& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

template <class T>
std::span<const T> slice(const std::vector<T>& items, Span span) {
  return {items.data() + span.begin, items.data() + span.end};
}

}  // namespace polymath
