#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <string>
#include <vector>

#include "samples/context.hpp"
#include "text/names.hpp"

// Matches between a sample's history and its knowledge.
namespace polymath {

/// A spelling without its letter case, and with underscores as spaces.
std::string normalized(std::string_view spelling);

/// The byte 4-grams of some texts: a similarity measure that needs no tokenizer.
class Shingles {
 public:
  void add(std::string_view text);
  /// How much of `text` they hold, from 0 for nothing to kAll.
  int32_t overlap(std::string_view text) const;

  static constexpr int32_t kAll = 4;

 private:
  boost::unordered_flat_set<uint32_t> runs_;
};

class History {
 public:
  /// Turns count back from the response: the last is 1 ago, and 0 is never.
  struct Mention {
    int32_t ago = 0;        ///< of the latest
    int32_t token = -1;     ///< the last of the latest, in the context's array
    int32_t asked_ago = 0;  ///< of the latest by the other side
  };
  struct Amount {
    double value;
    int32_t token;
  };
  struct Named {
    Span tokens;
    int32_t value;
  };

  /// `values` are normalized.
  History(const Context& context, const NameIndex& values);

  /// Whether the side that is to answer spoke that turn.
  bool is_own(int32_t ago) const;

  std::vector<Mention> mentions;  ///< of each value
  std::vector<Named> named;       ///< in order of occurrence
  std::vector<Amount> amounts;    ///< of the other side's latest turn with any, unless that is long past
  Shingles last_turn;
  Shingles asked_earlier;  ///< the other side's two turns before that
  Shingles all;

 private:
  void read_turn(int32_t ago, const NameIndex& values);

  const Context::Turn& turn(int32_t ago) const { return context_.turns[context_.turns.size() - ago]; }

  const Context& context_;
};

}  // namespace polymath
