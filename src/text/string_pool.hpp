#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/span.hpp"

namespace polymath {

using StringId = int32_t;
inline constexpr StringId kNoString = -1;

/// Strings end to end, in two arrays that a pack stores as they are.
struct StringPool {
  std::vector<char> bytes;
  std::vector<int32_t> ends;

  int32_t size() const { return count_of(ends); }
  std::string_view operator[](StringId id) const {
    return {bytes.data() + (id == 0 ? 0 : ends[id - 1]), bytes.data() + ends[id]};
  }
  StringId add(std::string_view text) {
    bytes.insert(bytes.end(), text.begin(), text.end());
    ends.push_back(count_of(bytes));
    return size() - 1;
  }
};

inline std::string_view slice(std::string_view text, Span bytes) {
  return text.substr(bytes.begin, bytes.size());
}

/// Lets a hash map of std::string be searched by a view.
struct StringHash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// Adds each distinct string to a pool once. The pool must outlive it.
class Interner {
 public:
  explicit Interner(StringPool& pool, size_t expected = 0)
      : pool_(&pool), ids_(expected, Hash{&pool}, Equal{&pool}) {}

  StringId find(std::string_view text) const {
    const auto found = ids_.find(text);
    return found != ids_.end() ? *found : kNoString;
  }
  StringId operator()(std::string_view text) {
    const StringId known = find(text);
    return known != kNoString ? known : *ids_.insert(pool_->add(text)).first;
  }

 private:
  // The set holds ids alone, and finds their strings in the pool.
  struct Hash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return StringHash()(text); }
    size_t operator()(StringId id) const { return StringHash()((*pool)[id]); }
    const StringPool* pool;
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(StringId one, StringId other) const { return one == other; }
    bool operator()(std::string_view text, StringId id) const { return (*pool)[id] == text; }
    const StringPool* pool;
  };

  StringPool* pool_;
  boost::unordered_flat_set<StringId, Hash, Equal> ids_;
};

}  // namespace polymath
