#pragma once

#include <functional>
#include <optional>

#include "configuration/configuration.hpp"
#include "evaluation/scorer.hpp"
#include "inference/passes.hpp"
#include "runs/events.hpp"
#include "sharding/pack.hpp"

namespace polymath {

/// Scores the model on the validation split, and ends the schedule's epoch alike on every rank.
class Validator {
 public:
  Validator(World& world, const Model& model, const Configuration& configuration, const Pack& pack);

  bool oracle() const { return data_.dataset->oracle(); }

  /// Nothing, with the state unchanged, if any rank wants to stop meanwhile.
  std::optional<EpochEvent> end_epoch(TrainingState& state, const std::function<bool()>& wants_to_stop) const;

 private:
  World& world_;
  Assistant assistant_;
  Selection data_;
  bool by_answers_;
  std::optional<Scorer> scorer_;  ///< on the first rank, which gathers the answers
};

}  // namespace polymath
