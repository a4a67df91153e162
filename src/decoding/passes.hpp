#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/lexicon.hpp"
#include "decoding/search.hpp"
#include "distributed/world.hpp"
#include "evaluation/scores.hpp"
#include "sharding/dataset.hpp"

namespace polymath {

class Model;

/// Thrown on every rank at once, when any of them wants a pass to stop.
struct Interrupted {};

/// A pass of a model over some samples, shared among the ranks. Batches are cut before they are dealt, so
/// each is the same on any number of ranks, and each sample counts once.
struct Pass {
  World& world;
  const Model& model;
  const Dataset& dataset;
  std::span<const int64_t> samples;
  std::function<bool()> wants_to_stop = [] { return false; };

  Likelihood measure_likelihood(int64_t batch) const;

  /// A JSON line for each sample, in order, on the first rank; nothing on the others.
  std::vector<std::string> answer(const Lexicon& lexicon, const SearchSettings& settings) const;
};

std::vector<Said> answer_one(const Model& model, const Sample& sample, const SearchSettings& settings);

/// One of those lines.
JsonObject describe_answer(const Sample& sample, const std::vector<Said>& answer, const Lexicon& lexicon);

/// The tokens of those lines.
std::vector<Words> tokens_of(const std::vector<std::string>& answers);

}  // namespace polymath
