#include "sharding/plan.hpp"

#include <cmath>
#include <numeric>
#include <queue>

#include "common/errors.hpp"
#include "common/hash.hpp"

namespace polymath {

void DataSettings::declare(Settings& settings) {
  settings.add("data.min_tables", min_tables);
  settings.add("data.max_tables", max_tables);
  settings.add("data.train_share", train_share).within(1e-9, 1);
}

std::vector<int64_t> select_samples(const Dataset& dataset, const DataSettings& settings) {
  std::vector<int64_t> samples;
  for (int64_t number = 0; number < std::ssize(dataset.entries()); ++number) {
    const int32_t tables = dataset.entries()[number].tables;
    if (tables >= settings.min_tables && tables <= settings.max_tables) samples.push_back(number);
  }
  if (samples.empty()) {
    refuse("a split has no dialogue with data.min_tables = {} to data.max_tables = {} tables",
           settings.min_tables, settings.max_tables);
  }
  return samples;
}

Selection select(std::unique_ptr<Dataset> dataset, const DataSettings& settings) {
  std::vector<int64_t> samples = select_samples(*dataset, settings);
  return {std::move(dataset), std::move(samples)};
}

std::vector<int64_t> select_share(const Dataset& dataset, const std::vector<int64_t>& samples, double share,
                                  uint64_t seed) {
  std::vector<int32_t> dialogues;
  for (const int64_t sample : samples) {
    const int32_t dialogue = dataset.entries()[sample].dialogue;
    if (dialogues.empty() || dialogues.back() != dialogue) dialogues.push_back(dialogue);
  }
  Random(mix(seed, "share")).shuffle(dialogues);
  dialogues.resize(std::max(1L, std::lround(share * static_cast<double>(dialogues.size()))));
  std::ranges::sort(dialogues);

  std::vector<int64_t> kept = samples;
  std::erase_if(kept, [&](int64_t sample) {
    return !std::ranges::binary_search(dialogues, dataset.entries()[sample].dialogue);
  });
  return kept;
}

std::vector<int64_t> shuffle_epoch(std::vector<int64_t> samples, uint64_t seed, int64_t epoch) {
  Random(mix(mix(seed, "order"), epoch)).shuffle(samples);
  return samples;
}

SampleGroups::SampleGroups(const Selection& selection, Retrievals retrievals) : samples_(selection.samples) {
  const auto stretch_of = [&](int64_t place) {
    const IndexEntry& entry = selection.dataset->entries()[samples_[place]];
    return std::pair(entry.dialogue, entry.index / kStretch);
  };
  for (int64_t place = 0; place < std::ssize(samples_); ++place) {
    if (place == 0 || retrievals == Retrievals::kLast || stretch_of(place) != stretch_of(place - 1))
      starts_.push_back(place);
  }
  starts_.push_back(std::ssize(samples_));
}

std::vector<SampleGroups::Step> SampleGroups::steps(int64_t batch, uint64_t seed, int64_t epoch) const {
  std::vector<int64_t> groups(starts_.size() - 1);
  std::iota(groups.begin(), groups.end(), 0);
  std::vector<Step> steps;
  for (int64_t taken = batch; const int64_t group : shuffle_epoch(std::move(groups), seed, epoch)) {
    if (taken >= batch) {
      steps.emplace_back();
      taken = 0;
    }
    steps.back().push_back(group);
    taken += std::ssize((*this)[group]);
  }
  return steps;
}

std::vector<std::span<const int64_t>> cut_into_batches(std::span<const int64_t> samples, int64_t size) {
  std::vector<std::span<const int64_t>> batches;
  while (!samples.empty()) {
    batches.push_back(samples.first(std::min(size, std::ssize(samples))));
    samples = samples.subspan(batches.back().size());
  }
  return batches;
}

std::vector<int64_t> deal_by_cost(std::span<const int64_t> samples,
                                  const std::function<double(int64_t)>& cost, int rank, int ranks) {
  std::vector<std::pair<double, int64_t>> costliest_first;
  for (const int64_t sample : samples) costliest_first.emplace_back(cost(sample), sample);
  std::ranges::sort(costliest_first, std::greater());

  using Load = std::pair<double, int>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (int each = 0; each < ranks; ++each) loads.emplace(0, each);
  std::vector<int64_t> own;
  for (const auto& [work, sample] : costliest_first) {
    const auto [load, idlest] = loads.top();
    loads.pop();
    loads.emplace(load + work, idlest);
    if (idlest == rank) own.push_back(sample);
  }
  return own;
}

}  // namespace polymath
