#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/lm/facts.hpp"
#include "models/lm/notation.hpp"

namespace polymath::lm {

/// What an answer may write between braces, and the words that code puts in its place: `A` for a name or a
/// title, `A price` for a value, `A near 2` for one of a list, `B: some words` for a quotation, and `1` for a
/// rare value.
class References {
 public:
  /// A document as the prompt shows it.
  struct Quotable {
    Quotable(Document source, const Bpe& tokenizer);

    Document document;
    std::string text;
    std::vector<Span> bytes;  ///< of each word
  };

  /// To those facts that have a label.
  References(Facts facts, const Bpe& tokenizer);

  bool has_key_starting(std::string_view start) const;
  std::optional<Words> resolve(std::string_view key) const;

  const Facts& facts() const { return facts_; }
  /// All but quotations.
  const std::map<std::string, Words, std::less<>>& fills() const { return fills_; }
  const std::vector<Quotable>& quotables() const { return quotables_; }

 private:
  /// The document that a key quotes, and the quotation.
  std::pair<const Quotable*, std::string_view> quotation_in(std::string_view key) const;

  Facts facts_;
  std::map<std::string, Words, std::less<>> fills_;
  std::vector<Quotable> quotables_;
};

}  // namespace polymath::lm
