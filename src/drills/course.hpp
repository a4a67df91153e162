#pragma once

#include <memory>
#include <optional>

#include "drills/log_lessons.hpp"

namespace polymath::drills {

/// A pack's drills: whether it gets any, and those from the templates and the log together.
class Course {
 public:
  struct Options {
    std::optional<int64_t> questions;
    std::optional<Path> language;
    int64_t seed;
    bool has_log;
    bool is_published;  ///< whose scores drills would make incomparable
  };
  struct Drills {
    std::vector<Drill> train, valid;
    std::string report;
  };

  /// `knowledge` is null if none is shared.
  Course(std::shared_ptr<const KnowledgeStore> knowledge, Options options);

  /// Of the training split.
  void learn_from(const EncodedDialogue& dialogue);
  /// Gives the lexicon the language and the log's voice, unless there are no drills.
  Drills finish(Lexicon& lexicon, int64_t min_dialogues) const;

 private:
  bool suits_language() const;

  Options options_;
  int64_t questions_ = 0;
  std::vector<std::string> language_;
  std::unique_ptr<lookup::Desk> desk_;
  std::optional<LogLessons> log_;
  std::string prose_;  ///< some of the log
};

}  // namespace polymath::drills
