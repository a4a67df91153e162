#pragma once

#include <functional>
#include <string>
#include <vector>

#include "distributed/world.hpp"
#include "evaluation/scores.hpp"
#include "inference/assistant.hpp"
#include "sharding/plan.hpp"

namespace polymath {

/// Thrown on every rank at once, when any of them wants a pass to stop.
struct Interrupted {};

/// A pass of a model over some samples, shared among the ranks. Batches are cut before they are dealt, so
/// each is the same on any number of ranks, and each sample counts once.
struct Pass {
  World& world;
  const Assistant& assistant;
  const Selection& data;
  std::function<bool()> wants_to_stop = [] { return false; };

  Likelihood measure_likelihood() const;

  /// A JSON line for each sample, in order, on the first rank; nothing on the others.
  std::vector<std::string> answer(bool with_citations = false) const;
};

}  // namespace polymath
