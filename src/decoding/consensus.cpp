#include "decoding/consensus.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "common/hash.hpp"

namespace polymath {
namespace {

constexpr size_t kOrders = 4;

/// The hashes of an answer's n-grams of each order, and then of its distinct facts. A repeated n-gram has a
/// new hash each time, so that shared hashes are BLEU's clipped matches.
using Features = std::array<std::vector<uint64_t>, kOrders + 1>;

Features features_of(const Hypothesis& answer) {
  Features features;
  boost::unordered_flat_map<uint64_t, uint64_t> repeats;
  for (size_t first = 0; first < answer.tokens.size(); ++first) {
    uint64_t hash = 0;
    for (size_t order = 0; order < kOrders && first + order < answer.tokens.size(); ++order) {
      hash = mix(hash, answer.tokens[first + order].text);
      features[order].push_back(mix(hash, repeats[hash]++));
    }
    const auto& [text, origin, gap] = answer.tokens[first];
    const bool is_fact = origin.kind == Origin::kCell || origin.kind == Origin::kTriple;
    if (is_fact && repeats[mix(1, text)]++ == 0) features[kOrders].push_back(mix(1, text));
  }
  return features;
}

}  // namespace

const Hypothesis& consensus_of(const std::vector<SampledAnswer>& answers) {
  std::vector<Features> each;
  boost::unordered_flat_map<uint64_t, int64_t> counts;
  std::array<int64_t, kOrders + 1> sizes{};
  int64_t draws = 0;
  for (const auto& [hypothesis, times] : answers) {
    const Features& features = each.emplace_back(features_of(hypothesis));
    draws += times;
    for (size_t kind = 0; kind < features.size(); ++kind) {
      sizes[kind] += times * std::ssize(features[kind]);
      for (const uint64_t feature : features[kind]) counts[feature] += times;
    }
  }

  // The F score against the mean draw. The facts weigh as much as all the orders together.
  std::vector<double> agreements;
  for (const Features& features : each) {
    double& agreement = agreements.emplace_back();
    for (size_t kind = 0; kind < features.size(); ++kind) {
      int64_t shared = 0;
      for (const uint64_t feature : features[kind]) shared += counts[feature];
      const int64_t both = sizes[kind] + draws * std::ssize(features[kind]);
      if (shared > 0)
        agreement +=
            (kind == kOrders ? kOrders : 1.0) * static_cast<double>(shared) / static_cast<double>(both);
    }
  }
  return answers[std::ranges::max_element(agreements) - agreements.begin()].hypothesis;
}

}  // namespace polymath
