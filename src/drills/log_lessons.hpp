#pragma once

#include <map>
#include <set>
#include <string>

#include "drills/drills.hpp"
#include "samples/encoded_dialogue.hpp"

namespace polymath::drills {

/// What a chat log adds to drills: real wordings of questions, and the voice of its answers. The desk must
/// outlive it.
class LogLessons {
 public:
  LogLessons(const lookup::Desk& desk, int64_t most_questions)
      : desk_(desk), most_questions_(most_questions) {}

  /// Of the training split.
  void add(const EncodedDialogue& dialogue);

  const std::vector<Drill>& drills() const { return drills_; }
  /// For each column, its commonest sentence, if that was said of so many rows in so many dialogues.
  Voice voice(int64_t min_dialogues) const;

 private:
  struct Usage {
    std::set<int32_t> rows, values;
    std::set<int64_t> dialogues;
  };
  /// An answer that names one row, and states one of its cells.
  struct Fact {
    int32_t name;
    const lookup::Column* column;
  };

  std::optional<Fact> learn_voice(std::string_view answer);
  bool quotes_knowledge(const EncodedDialogue& dialogue, const EncodedDialogue::Retrieval& retrieval,
                        std::string_view answer) const;

  const lookup::Desk& desk_;
  int64_t most_questions_;
  int64_t dialogues_ = 0, answers_ = 0;
  std::set<std::string> asked_;
  std::vector<Drill> drills_;
  std::map<std::string, std::map<std::string, Usage>> sentences_;  ///< by the voice's key
};

}  // namespace polymath::drills
