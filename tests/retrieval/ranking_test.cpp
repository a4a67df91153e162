#include "retrieval/ranking.hpp"

#include <algorithm>
#include <numeric>

#include "common/hash.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

TEST(Ranking, AgreesWithAPlainScan) {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    const auto items = static_cast<int32_t>(1 + random.below(round % 2 == 0 ? 50 : 10'000));
    const auto some_of = [&](int32_t count) {
      const auto begin = static_cast<int32_t>(random.below(count));
      return Span{begin, begin + static_cast<int32_t>(random.below(count - begin + 1))};
    };
    const auto weight = [&] { return static_cast<int16_t>(1 + random.below(4)); };
    std::vector<int> scores(items);
    std::vector<Postings::Entry> entries;
    std::vector<int16_t> weights;
    for (const int64_t one_in : {2, 3, 20, 50, 1000}) {
      weights.push_back(weight());
      for (int32_t item = 0; item < items; ++item) {
        if (random.below(one_in) > 0) continue;
        entries.insert(entries.end(), 1 + random.below(2), {count_of(weights) - 1, item});
        scores[item] += weights.back();
      }
    }
    const TermPostings postings(count_of(weights), items, entries);
    const Span run = some_of(items), banded = some_of(items), wanted = some_of(10);
    std::vector<int32_t> ranks(banded.size());
    for (int32_t& rank : ranks) rank = static_cast<int32_t>(random.below(11)) - 1;
    std::vector<Term> terms = {{run, weight()}, {ItemBand{banded.begin, ranks, wanted}, weight()}};
    for (int32_t key = 0; key < count_of(weights); ++key) terms.push_back(postings.term(key, weights[key]));
    for (int32_t item = run.begin; item < run.end; ++item) scores[item] += terms[0].weight;
    for (int32_t at = 0; at < banded.size(); ++at)
      scores[banded.begin + at] += ranks[at] >= wanted.begin && ranks[at] < wanted.end ? terms[1].weight : 0;

    std::vector<int32_t> expected(items);
    std::iota(expected.begin(), expected.end(), 0);
    std::erase_if(expected, [&](int32_t item) { return scores[item] == 0; });
    std::ranges::stable_sort(expected, std::greater(), [&](int32_t item) { return scores[item]; });
    const size_t most = 1 + random.below(60);
    expected.resize(std::min(expected.size(), most));
    std::vector<ScoredItem> scored;
    scored.reserve(expected.size());
    for (const int32_t item : expected) scored.push_back({item, static_cast<int16_t>(scores[item])});
    ASSERT_EQ(best_items(terms, items, most), scored);
  }
}

}  // namespace
}  // namespace polymath
