#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace polymath::lm {

/// Sequences of tokens, with what they begin with stored once. A node comes after its parent.
class TokenTree {
 public:
  static constexpr int64_t kRoot = -1;

  /// Returns the node of `id` after `parent`, which it makes if there is none.
  int64_t add(int64_t parent, int64_t id) {
    const auto [child, is_new] = children_.try_emplace({parent, id}, size());
    return is_new ? append(parent, id) : child->second;
  }

  /// Returns the last one's node.
  int64_t add(std::span<const int32_t> sequence) {
    int64_t node = kRoot;
    for (const int32_t id : sequence) node = add(node, id);
    return node;
  }

  /// Always makes a node.
  int64_t append(int64_t parent, int64_t id) {
    ids_.push_back(id);
    parents_.push_back(parent);
    positions_.push_back(parent == kRoot ? 0 : positions_[parent] + 1);
    return size() - 1;
  }

  /// How many of a sequence's first tokens it has.
  int64_t shared_with(std::span<const int32_t> sequence) const {
    int64_t shared = 0;
    for (int64_t node = kRoot; shared < std::ssize(sequence); ++shared) {
      const auto child = children_.find({node, sequence[shared]});
      if (child == children_.end()) break;
      node = child->second;
    }
    return shared;
  }

  int64_t size() const { return std::ssize(ids_); }
  std::span<const int64_t> ids() const { return ids_; }
  std::span<const int64_t> parents() const { return parents_; }
  std::span<const int64_t> positions() const { return positions_; }

 private:
  std::vector<int64_t> ids_, parents_, positions_;
  boost::unordered_flat_map<std::pair<int64_t, int64_t>, int64_t> children_;
};

}  // namespace polymath::lm
