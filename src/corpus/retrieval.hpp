#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "corpus/encoded.hpp"

namespace polymath {

inline constexpr int32_t kMostFacts = 200;

/// Follows a dialogue turn by turn, and picks knowledge by the names said so far, latest first. It is asked
/// before it is told of a response, so it cannot look at one.
class Retriever {
 public:
  explicit Retriever(int32_t names) : names_(names) {}

  /// Triples are numbered in the order of these calls.
  void offer_triple(int32_t head, int32_t tail);
  /// A later offer under the same title replaces an earlier one.
  void offer_text(int32_t title, Span text);
  void offer_infobox(int32_t title, Span fields);
  void mention(int32_t name);

  std::vector<EncodedDialogue::Fact> facts() const;
  Span text() const { return with_text_.empty() ? Span{} : names_[with_text_.begin()->second].text; }
  Span infobox() const {
    return with_infobox_.empty() ? Span{} : names_[with_infobox_.begin()->second].fields;
  }

 private:
  struct Name {
    int64_t mentioned_at = 0;  ///< zero if never
    std::vector<int32_t> triples;
    Span text;
    Span fields;
  };
  struct Ends {
    int32_t head;
    int32_t tail;
  };
  using LatestFirst = std::map<int64_t, int32_t, std::greater<>>;

  void enlist(int32_t name);

  std::vector<Name> names_;
  std::vector<Ends> triples_;
  LatestFirst with_triples_;
  LatestFirst with_text_;
  LatestFirst with_infobox_;
  int64_t clock_ = 0;
};

}  // namespace polymath
