#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "common/settings.hpp"
#include "samples/dataset.hpp"

// Which rank gets which sample when. All of it is computed, never drawn, so every rank arrives at the same
// plan and a resumed run can start anywhere in it.
namespace polymath {

/// Narrows a run to some of the pack's dialogues.
struct DataSettings {
  int64_t min_tables = 0;          ///< of a dialogue, in every split
  int64_t max_tables = 1'000'000;  ///< likewise
  double train_share = 1;          ///< of the training dialogues

  void declare(Settings& settings);
};

/// The samples of the dialogues with an allowed number of tables. Refuses to leave none.
std::vector<int64_t> select_samples(const Dataset& dataset, const DataSettings& settings);

/// Some samples of a split.
struct Selection {
  std::unique_ptr<Dataset> dataset;
  std::vector<int64_t> samples;
};

Selection select(std::unique_ptr<Dataset> dataset, const DataSettings& settings);

/// The samples of a seeded share of the dialogues. A smaller share is part of a larger one.
std::vector<int64_t> select_share(const Dataset& dataset, const std::vector<int64_t>& samples, double share,
                                  uint64_t seed);

/// An epoch's order; its steps take one batch after another from it.
std::vector<int64_t> shuffle_epoch(std::vector<int64_t> samples, uint64_t seed, int64_t epoch);

/// The samples that are trained on together: each alone, or those of one stretch of a dialogue.
class SampleGroups {
 public:
  using Step = std::vector<int64_t>;  ///< groups, by number

  /// The selection must outlive it.
  SampleGroups(const Selection& selection, Retrievals retrievals);

  std::span<const int64_t> operator[](int64_t group) const {
    return samples_.subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }
  /// In an epoch's order. A step takes groups until it has `batch` samples.
  std::vector<Step> steps(int64_t batch, uint64_t seed, int64_t epoch) const;

 private:
  std::span<const int64_t> samples_;
  std::vector<int64_t> starts_;  ///< and the end
};

/// Consecutive batches of `size`, the last one shorter.
std::vector<std::span<const int64_t>> cut_into_batches(std::span<const int64_t> samples, int64_t size);

/// One rank's part of a step: the costliest item goes first, each to the rank with the least work so far.
std::vector<int64_t> deal_by_cost(std::span<const int64_t> samples,
                                  const std::function<double(int64_t)>& cost, int rank, int ranks);

}  // namespace polymath
