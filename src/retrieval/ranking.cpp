#include "retrieval/ranking.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace polymath {
namespace {

/// So many items' scores stay in the processor's nearest cache while every term adds to them.
constexpr int32_t kBlock = 4096;
/// From one item in 32, bits take no more room than a list.
constexpr size_t kDenseShare = 32;

/// Each byte's bits, as masks.
constexpr auto kMasks = [] {
  std::array<std::array<int16_t, 8>, 256> masks{};
  for (unsigned byte = 0; byte < masks.size(); ++byte) {
    for (unsigned bit = 0; bit < 8; ++bit) masks[byte][bit] = (byte >> bit & 1U) != 0 ? -1 : 0;
  }
  return masks;
}();

struct Block {
  Span items;
  std::array<int16_t, kBlock> scores{};

  void add(ItemList list, int16_t weight) {
    for (auto item = std::ranges::lower_bound(list, items.begin); item != list.end() && *item < items.end;
         ++item)
      scores[*item - items.begin] += weight;
  }

  void add(ItemBits bits, int16_t weight) {
    using Lanes = int16_t __attribute__((vector_size(16)));
    int16_t* score = scores.data();
    for (const uint8_t byte : bits.subspan(items.begin / 8, (items.size() + 7) / 8)) {
      Lanes sums;
      std::memcpy(&sums, score, sizeof sums);
      sums += std::bit_cast<Lanes>(kMasks[byte]) & weight;
      std::memcpy(score, &sums, sizeof sums);
      score += 8;
    }
  }

  void add(const ItemBand& band, int16_t weight) {
    const Span part = overlap({band.first, band.first + count_of(band.ranks)});
    const Span wanted = band.wanted;
    const int32_t* ranks = band.ranks.data();
    const int32_t shift = items.begin - band.first;
    for (int32_t at = part.begin; at < part.end; ++at) {
      const int32_t rank = ranks[at + shift];
      scores[at] += rank >= wanted.begin && rank < wanted.end ? weight : 0;
    }
  }

  void add(Span run, int16_t weight) {
    const Span part = overlap(run);
    for (int32_t at = part.begin; at < part.end; ++at) scores[at] += weight;
  }

  /// As places in `scores`.
  Span overlap(Span run) const {
    return {std::max(run.begin, items.begin) - items.begin, std::min(run.end, items.end) - items.begin};
  }
};

}  // namespace

std::vector<ScoredItem> best_items(std::span<const Term> terms, int32_t items, size_t most) {
  if (terms.empty() || most == 0) return {};
  std::vector<ScoredItem> best;
  int16_t bar = 0;
  for (int32_t first = 0; first < items; first += std::min(kBlock, items - first)) {
    Block block{{first, first + std::min(kBlock, items - first)}};
    for (const Term& term : terms)
      std::visit([&](const auto& some) { block.add(some, term.weight); }, term.items);
    int16_t highest = 0;
    for (const int16_t score : block.scores) highest = std::max(highest, score);
    for (int32_t at = 0; at < block.items.size() && highest > bar; ++at) {
      if (block.scores[at] <= bar) continue;
      const int16_t score = block.scores[at];
      best.insert(std::ranges::upper_bound(best, score, std::greater(), &ScoredItem::score),
                  {first + at, score});
      if (best.size() < most) continue;
      best.resize(most);
      bar = best.back().score;
    }
  }
  return best;
}

Postings::Postings(int32_t keys, const std::vector<Entry>& entries) : spans_(keys), items_(entries.size()) {
  for (const Entry& entry : entries) ++spans_[entry.key].end;
  int32_t taken = 0;
  for (Span& span : spans_) {
    span.begin = taken;
    taken += std::exchange(span.end, taken);
  }
  for (const auto [key, item] : entries) {
    Span& span = spans_[key];
    if (span.empty() || items_[span.end - 1] != item) items_[span.end++] = item;
  }
}

TermPostings::TermPostings(int32_t keys, int32_t items, const std::vector<Entry>& entries)
    : Postings(keys, entries) {
  for (int32_t key = 0; key < keys; ++key) {
    if (of(key).size() <= items / kDenseShare) continue;
    std::vector<uint8_t> bits((items + 7) / 8);
    for (const int32_t item : of(key)) bits[item / 8] |= 1U << static_cast<unsigned>(item % 8);
    dense_.push_back({key, std::move(bits)});
  }
}

Term TermPostings::term(int32_t key, int16_t weight) const {
  const auto dense = std::ranges::lower_bound(dense_, key, {}, &Dense::key);
  if (dense != dense_.end() && dense->key == key) return {ItemBits(dense->bits), weight};
  return {of(key), weight};
}

}  // namespace polymath
