#pragma once

#include <memory>
#include <span>
#include <vector>

#include "decoding/search_settings.hpp"
#include "lookup/desk.hpp"

namespace polymath {

namespace lm {
class LanguageModel;
}

/// Has a model write lookups, runs them, and answers where it is sure enough.
struct LookupAnswers {
  struct Result {
    Answer answer;
    bool is_talk;  ///< whether the model takes the turn for one that its log answers without shared knowledge
  };

  std::vector<Result> operator()(std::span<const Context> contexts) const;

  const lm::LanguageModel& model;
  std::shared_ptr<const lookup::Desk> desk;
  lookup::Reader reader;
  TokenizerKind tokenizer;
  double least_confidence;
};

}  // namespace polymath
