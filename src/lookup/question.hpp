#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lookup/catalogue.hpp"
#include "lookup/lookup.hpp"

namespace polymath::lookup {

/// The end of a dialogue, as a lookup is written for it. The catalogue must outlive it.
class Question {
 public:
  /// Two earlier exchanges, and the question.
  static constexpr size_t kTurns = 5;

  struct Utterance {
    bool is_users;
    std::string_view text;
  };

  struct Line {
    bool is_users;
    std::string text;  ///< on one line, and cut if it is long
    std::vector<TextWord> words;
    std::vector<SaidName> names;
  };

  /// The last turn is the one to answer.
  Question(const Catalogue& catalogue, std::span<const Utterance> turns);

  const std::vector<Line>& lines() const { return lines_; }
  const Line& last() const { return lines_.back(); }

  /// The columns that a line points to, by its words outside values.
  std::vector<std::string_view> columns_in(const Line& line) const;
  /// What the model reads. Under each of the user's turns stand the values that it says, and the columns
  /// that its other words point to.
  std::string prompt() const;
  /// Values must have been said, and columns said or known.
  Wordlist wordlist() const;

  struct Place {
    const Line* line;
    ByteRange bytes;
  };
  /// Where those whole words were last said, in any case.
  std::optional<Place> find(std::string_view words) const;

 private:
  Line line_of(const Utterance& turn) const;
  std::string label_of(int32_t value) const;

  const Catalogue& catalogue_;
  std::vector<Line> lines_;
};

}  // namespace polymath::lookup
