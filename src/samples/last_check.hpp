#pragma once

#include <optional>
#include <string>
#include <vector>

#include "samples/answer.hpp"
#include "samples/lexicon.hpp"

// What keeps a model's own words from stating more than their sources do. docs/answers.md has the rules.
namespace polymath {

/// The first number, name or value that the answer has no right to, if any.
std::optional<std::string> find_unsupported(const Answer& answer, const Context& context,
                                            const Lexicon& lexicon);

/// A context in which the rows that an answer names have a made-up value for each column that they lack. A
/// model that then copies one wanted that cell, and had taken another in its place.
struct Probe {
  static std::optional<Probe> of(const Answer& answer, const Context& context, const Lexicon& lexicon);

  bool is_taken_by(const Answer& answer) const;

  Context context;
  std::vector<std::string> values;
};

/// In place of an answer: in Chinese if that was, and else in English.
Answer withhold(const Answer& answer, const Context& context, Abstention why, TokenizerKind tokenizer);

}  // namespace polymath
