#pragma once

#include <vector>

#include "decoding/search.hpp"
#include "samples/explanation.hpp"
#include "samples/sample.hpp"

namespace polymath {

struct Batch;
class Conversation;
class Model;

/// Turns dialogues into cited answers. Every command that answers does so through it.
class Assistant {
 public:
  /// The model must outlive it.
  Assistant(const Model& model, const SearchSettings& settings) : model_(model), settings_(settings) {}

  const Model& model() const { return model_; }
  const SearchSettings& settings() const { return settings_; }

  /// To each context of a batch that its model has collated.
  std::vector<Answer> answer(const Batch& batch) const;
  /// The answer becomes the conversation's next turn.
  Answer reply(Conversation& conversation) const;
  /// The answer that `answer` gives, with the gates along it and the model's heat maps.
  Explanation explain(const Sample& sample) const;

 private:
  std::vector<Hypothesis> search_for(const Batch& batch) const;
  Answer answer_of(const Context& context, Hypothesis hypothesis) const;

  const Model& model_;
  SearchSettings settings_;
};

}  // namespace polymath
