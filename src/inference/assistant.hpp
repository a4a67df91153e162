#pragma once

#include <memory>
#include <vector>

#include "decoding/search.hpp"
#include "samples/explanation.hpp"
#include "samples/sample.hpp"

namespace polymath {

struct Batch;
class Conversation;
struct Lexicon;
struct LookupAnswers;
class Model;

/// Turns dialogues into cited answers. Every command that answers does so through it.
class Assistant {
 public:
  struct Safeguards {
    const Lexicon* lexicon = nullptr;  ///< the model's, which either safeguard needs
    bool checks = false;               ///< whether the model's own words must pass the last check
    std::shared_ptr<const LookupAnswers> lookups;
  };

  /// The model must outlive it.
  Assistant(const Model& model, SearchSettings settings) : model_(&model), settings_(std::move(settings)) {}
  Assistant(const Model& model, SearchSettings settings, Safeguards safeguards)
      : model_(&model), settings_(std::move(settings)), safeguards_(std::move(safeguards)) {}

  const Model& model() const { return *model_; }
  const SearchSettings& settings() const { return settings_; }

  /// To each context of a batch that its model has collated.
  std::vector<Answer> answer(const Batch& batch) const;
  std::vector<Answer> answer(std::vector<Context> contexts) const;
  /// The answer becomes the conversation's next turn.
  Answer reply(Conversation& conversation) const;
  /// The answer that `answer` gives, with the gates along it and the model's heat maps.
  Explanation explain(const Sample& sample) const;

 private:
  std::vector<Hypothesis> search_for(const Batch& batch) const;
  Answer answer_of(const Context& context, Hypothesis hypothesis) const;
  std::vector<Answer> in_own_words(const Batch& batch, bool checks) const;
  Answer checked(const Answer& answer, const Context& context) const;
  std::vector<Answer> look_up(std::span<const Context> contexts) const;

  const Model* model_;
  SearchSettings settings_;
  Safeguards safeguards_;
};

}  // namespace polymath
