#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/lm/facts.hpp"
#include "pretrained/bpe.hpp"

namespace polymath::lm {

/// Writes knowledge as the text of a window's system messages. It shows each thing once, and remembers the
/// label that it gave it.
class Briefing {
 public:
  Briefing(const Config& config, const Bpe& tokenizer) : config_(&config), tokenizer_(&tokenizer) {}

  /// The dialogue's opening system prompt, which comes first so that dialogues share its tokens.
  std::string opening(Facts& facts, int64_t most_tokens);
  /// What is new and most to the point. It labels all facts that are shown, now or earlier.
  std::string update(Facts& facts, int64_t most_tokens);
  /// Whether it has lacked the room for something that it should have shown.
  bool has_cut() const { return has_cut_; }

 private:
  /// A table's, in order.
  struct Columns {
    std::vector<std::string> shown, hidden;
  };

  Columns columns_of(const std::vector<Record>& rows) const;
  std::string header_of(const Record& row, const Columns& columns) const;
  std::string cell_of(const Record& record, const std::string& column) const;
  std::string line_of(const Record& record, const Columns& columns) const;
  std::string clue_of(const std::vector<Record>& records) const;

  void show(std::vector<Record>& records);
  void show(Document& document, bool may_cut);
  /// Gives a thing its label if it has none, and there is room for its line.
  bool show(const std::string& identity, const std::string& before, const std::string& line,
            bool is_numbered);
  bool add(const std::string& lines);
  std::string label_of(const std::string& identity) const;
  std::string spell(std::string_view value) const;

  const Config* config_;
  const Bpe* tokenizer_;
  std::map<std::string, std::string> labels_;  ///< by all that a thing holds
  std::map<std::string, std::string> clues_;   ///< the last of each table
  std::string header_;                         ///< the last
  int64_t letters_ = 0;
  int64_t numbers_ = 0;
  std::string text_;  ///< of the message being written
  int64_t room_ = 0;
  bool has_cut_ = false;
};

}  // namespace polymath::lm
