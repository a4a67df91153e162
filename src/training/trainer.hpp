#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/stopwatch.hpp"
#include "distributed/reducer.hpp"
#include "evaluation/scorer.hpp"
#include "models/model.hpp"
#include "training/run_folder.hpp"

namespace polymath {

/// One rank's part in a run. All ranks take every decision together, from numbers that they have summed.
class Trainer {
 public:
  Trainer(World& world, const Configuration& configuration, const Path& pack, const Path& run);

  ExitStatus run();

 private:
  using MicroBatches = std::vector<std::unique_ptr<Batch>>;

  /// What the ranks add up at the end of a step.
  struct Tally {
    double loss = 0;
    double targets = 0;
    double samples = 0;
    double wish_to_stop = 0;
    double wish_to_save = 0;
  };

  void start_or_resume();
  /// Returns whether the epoch's steps are all done.
  bool train_epoch();
  MicroBatches read_step(std::span<const int64_t> samples) const;
  Tally compute_gradient(const MicroBatches& batches);
  Tally step(const std::function<MicroBatches()>& read);
  void skip_step();
  /// Returns whether it got to the end.
  bool validate();
  void save(bool is_best);

  bool is_finished() const;
  bool at_step_limit() const;
  bool wants_to_stop() const;
  std::string why_it_ended() const;

  World& world_;
  const Configuration& configuration_;
  const TrainSettings& settings_;
  Stopwatch since_start_;
  std::string device_;
  Path pack_path_;
  Pack pack_;
  std::unique_ptr<Dataset> train_;
  std::unique_ptr<Dataset> valid_;
  std::vector<int64_t> train_samples_;
  std::vector<int64_t> valid_samples_;
  std::shared_ptr<Model> model_;
  Optimizer optimizer_;
  std::unique_ptr<Collective> collective_;
  GradientReducer reducer_;
  std::optional<RunFolder> folder_;
  std::optional<Scorer> scorer_;

  TrainingState state_;
  std::string saved_state_;
  Stopwatch since_saved_;
  double longest_step_ = 0;  ///< in seconds, of this start
  bool stopping_ = false;
};

}  // namespace polymath
