#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace polymath {

/// The last few distinct things that were said, latest first.
class Latest {
 public:
  explicit Latest(size_t most) : most_(most) {}

  void add(int32_t item) {
    std::erase(items_, item);
    items_.insert(items_.begin(), item);
    if (items_.size() > most_) items_.pop_back();
  }
  const std::vector<int32_t>& items() const { return items_; }

 private:
  size_t most_;
  std::vector<int32_t> items_;
};

}  // namespace polymath
