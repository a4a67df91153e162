#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "common/span.hpp"

// Finds the items, rows or passages, that best fit some weighted terms. The result is exact, and a term costs
// at most one vectorized pass over the items, however many of them it fits.

namespace polymath {

/// Ascending, without repeats.
using ItemList = std::span<const int32_t>;
/// A bit for each item.
using ItemBits = std::span<const uint8_t>;
/// Those of a run of items whose rank is among the `wanted`.
struct ItemBand {
  int32_t first;
  std::span<const int32_t> ranks;
  Span wanted;
};

struct Term {
  std::variant<ItemList, ItemBits, ItemBand, Span> items;
  int16_t weight;
};

struct ScoredItem {
  int32_t item;
  int16_t score;

  bool operator==(const ScoredItem&) const = default;
};

/// Up to `most` of the items that fit any term, by the sum of their terms' weights, with the earlier winning
/// a tie. The weights of all terms must add up to an int16_t.
std::vector<ScoredItem> best_items(std::span<const Term> terms, int32_t items, size_t most);

/// The items that each key stands for.
class Postings {
 public:
  struct Entry {
    int32_t key;
    int32_t item;
  };

  Postings() = default;
  /// A key's items keep their order, less immediate repeats.
  Postings(int32_t keys, const std::vector<Entry>& entries);

  ItemList of(int32_t key) const { return slice(items_, spans_[key]); }

 private:
  std::vector<Span> spans_;
  std::vector<int32_t> items_;
};

/// Postings in ascending order, with the keys of many items kept as bits too.
class TermPostings : public Postings {
 public:
  TermPostings() = default;
  TermPostings(int32_t keys, int32_t items, const std::vector<Entry>& entries);

  Term term(int32_t key, int16_t weight) const;

 private:
  struct Dense {
    int32_t key;
    std::vector<uint8_t> bits;
  };
  std::vector<Dense> dense_;  ///< by key
};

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
