#pragma once

#include <memory>
#include <string>

#include "checkpoints/archive.hpp"
#include "corpus/lexicon.hpp"
#include "models/recipe.hpp"

namespace polymath {

/// A model file, which needs nothing beside it.
class TrainedModel {
 public:
  /// `run` is the file itself or a run folder. There it is the best model or, before any epoch has ended, the
  /// newest checkpoint.
  explicit TrainedModel(const Path& run);

  const Path& path() const { return archive_.path(); }
  std::string configuration() const { return archive_.text("configuration"); }
  std::string identity() const { return archive_.text("identity"); }
  /// Whether its dialogues named no speakers.
  bool was_trained_on_peers() const;
  const Lexicon& lexicon() const { return lexicon_; }
  std::shared_ptr<Model> load(const ModelRecipe& recipe) const;

 private:
  ArchiveReader archive_;
  Lexicon lexicon_;
};

}  // namespace polymath
