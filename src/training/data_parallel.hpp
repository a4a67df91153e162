#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "distributed/reducer.hpp"
#include "distributed/world.hpp"
#include "models/model.hpp"
#include "sharding/plan.hpp"
#include "training/optimizer.hpp"

namespace polymath {

/// What the ranks add up at the end of a step. They are all doubles, to go in one message.
struct StepTotals {
  double loss = 0;
  double targets = 0;
  double samples = 0;
  double votes_to_stop = 0;
  double votes_to_save = 0;
};

/// One rank's part in a step: its share of the samples, and the gradient summed over all ranks.
class DataParallel {
 public:
  DataParallel(World& world, Model& model, const TrainSettings& settings);

  std::string_view collective() const { return collective_->name(); }
  /// Gives every rank the first one's weights and moments.
  void broadcast(const Optimizer& optimizer);

  /// Runs on the reader's thread.
  MicroBatches read(const Dataset& dataset, const SampleGroups& groups, const SampleGroups::Step& step,
                    int64_t epoch) const;
  /// Leaves the gradient of the summed loss, and returns this rank's totals.
  StepTotals compute_gradient(const MicroBatches& batches, int64_t step);

 private:
  World& world_;
  Model& model_;
  const TrainSettings& settings_;
  std::unique_ptr<Collective> collective_;
  GradientReducer reducer_;
};

}  // namespace polymath
