#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributed/world.hpp"
#include "inference/assistant.hpp"
#include "inference/model_file.hpp"
#include "samples/encoder.hpp"

namespace polymath {

class SentenceFinder;

struct RunOptions {
  Path run;  ///< a run folder, or a model file
  std::optional<int64_t> beam;
  std::vector<std::string> overrides;  ///< may change only what does not shape the model
  KnowledgeFiles knowledge;            ///< in place of their part of the run's shared knowledge
};

/// A trained model, ready to answer on this rank's device.
class LoadedRun {
 public:
  LoadedRun(World& world, RunOptions options);

  /// Who an answer is for. The last check is for people, and would change a model's scores.
  enum class Audience : bool { kScores, kPeople };
  /// Over the shared knowledge of an encoding or a dataset, which may be null. This indexes it for lookups.
  Assistant assistant(std::shared_ptr<const KnowledgeStore> shared,
                      Audience audience = Audience::kScores) const;

  const Model& model() const { return *model_; }
  const Lexicon& lexicon() const { return file_.lexicon; }
  const RunIdentity& identity() const { return file_.identity; }
  const Path& model_file() const { return file_.archive.path(); }
  /// Every file that it reads.
  std::vector<Path> files() const;

  /// For new dialogues. This reads and indexes the shared knowledge.
  Encoding encoding() const;

  /// What to do with a user's turn that ends a dialogue in a log. It has no response to score.
  enum class LastQuestion : bool { kSkip, kAnswer };
  /// The samples that its configuration keeps, of a pack's split or of a whole log.
  Selection open(const Path& data, std::string_view split,
                 LastQuestion last_question = LastQuestion::kSkip) const;

 private:
  std::shared_ptr<Model> load_model(World& world) const;

  RunOptions options_;
  ModelFile file_;
  Configuration configuration_;
  std::shared_ptr<Model> model_;
  mutable std::shared_ptr<SentenceFinder> finder_;        ///< which keeps its models and vectors
  mutable std::shared_ptr<const LookupAnswers> lookups_;  ///< over the last knowledge that was asked for
};

}  // namespace polymath
