#include "decoding/consensus.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>

#include "common/hash.hpp"
#include "models/model.hpp"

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
    const auto& [text, origin] = answer.tokens[first];
    const bool is_fact = origin.kind == Origin::kCell || origin.kind == Origin::kTriple;
    if (is_fact && repeats[mix(1, text)]++ == 0) features[kOrders].push_back(mix(1, text));
  }
  return features;
}

/// Draws that have said the same so far. A sample's lie together.
struct Branch {
  int64_t sample;
  int64_t parent;
  uint64_t key;  ///< of its words
  SampledAnswer sampled;
};

/// Shares out draws at even steps of the cumulative probability, which varies less than drawing each alone.
template <class Take>
void share_out(int64_t draws, double offset, std::span<const float> probabilities, Take take) {
  double total = 0;
  for (const float probability : probabilities) total += probability;
  const double scale = static_cast<double>(draws) / total;
  double sum = 0;
  for (int64_t id = 0, given = 0; id < std::ssize(probabilities) && given < draws; ++id) {
    sum += probabilities[id];
    const auto reached = std::min(draws, static_cast<int64_t>(sum * scale + offset));
    if (reached > given) take(id, reached - std::exchange(given, reached));
  }
}

}  // namespace

std::vector<std::vector<SampledAnswer>> draw_answers(Decoder& decoder, int64_t samples,
                                                     const SearchSettings& settings) {
  std::vector<std::vector<SampledAnswer>> answers(samples);
  const SpecialTokens special = decoder.special_tokens();
  std::vector<Branch> branches;
  branches.reserve(samples);
  for (int64_t sample = 0; sample < samples; ++sample)
    branches.push_back({sample, sample, 0, {{}, settings.draws}});
  while (!branches.empty()) {
    std::vector<int64_t> parents, ids;
    for (const Branch& branch : branches) {
      parents.push_back(branch.parent);
      ids.push_back(branch.sampled.hypothesis.last_id(special));
    }
    const Tensor table = decoder.advance(parents, ids).cpu().contiguous();
    const auto row_of = [](const Tensor& matrix, int64_t row) {
      return std::span(ops::floats(matrix) + row * matrix.size(1), matrix.size(1));
    };
    const std::vector<Branch> rows = std::exchange(branches, {});
    for (int64_t row = 0; row < std::ssize(rows); ++row)
      constrain(rows[row].sampled.hypothesis, special, settings, row_of(table, row));
    const Tensor tempered = (table / settings.temperature).softmax(1).nan_to_num_();

    for (int64_t row = 0; row < std::ssize(rows); ++row) {
      const Branch& branch = rows[row];
      const double offset = 0.001 + 0.998 * Random(branch.key).uniform();
      share_out(branch.sampled.times, offset, row_of(tempered, row), [&](int64_t id, int64_t times) {
        SampledAnswer child{branch.sampled.hypothesis, times};
        child.hypothesis.extend(decoder, special, row, id);
        if (child.hypothesis.is_finished(settings)) {
          answers[branch.sample].push_back(std::move(child));
        } else {
          branches.push_back({branch.sample, row, mix(branch.key, id), std::move(child)});
        }
      });
    }
  }
  return answers;
}

const Hypothesis& consensus_of(const std::vector<SampledAnswer>& answers) {
  std::vector<Features> each;
  boost::unordered_flat_map<uint64_t, int64_t> holders;
  std::array<int64_t, kOrders + 1> sizes{};
  int64_t draws = 0;
  for (const auto& [hypothesis, times] : answers) {
    const Features& features = each.emplace_back(features_of(hypothesis));
    draws += times;
    for (size_t kind = 0; kind < features.size(); ++kind) {
      sizes[kind] += times * std::ssize(features[kind]);
      for (const uint64_t feature : features[kind]) holders[feature] += times;
    }
  }

  // The F score against the mean draw. The facts weigh as much as all the orders together.
  std::vector<double> agreements;
  for (const Features& features : each) {
    double& agreement = agreements.emplace_back();
    for (size_t kind = 0; kind < features.size(); ++kind) {
      int64_t shared = 0;
      for (const uint64_t feature : features[kind]) shared += holders[feature];
      const int64_t both = sizes[kind] + draws * std::ssize(features[kind]);
      if (shared > 0)
        agreement +=
            (kind == kOrders ? kOrders : 1.0) * static_cast<double>(shared) / static_cast<double>(both);
    }
  }
  return answers[std::ranges::max_element(agreements) - agreements.begin()].hypothesis;
}

}  // namespace polymath
