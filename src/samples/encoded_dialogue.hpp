#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "knowledge/store.hpp"
#include "retrieval/hit.hpp"

namespace polymath {

/// A dialogue as a pack keeps it: its text as written, token spans, and what each sample retrieved.
struct EncodedDialogue {
  struct Token {
    Span bytes;                     ///< of its turn's text
    int32_t is_value;               ///< whether any table holds it, retrieved or not; for scoring alone
    StringId spelling = kNoString;  ///< the knowledge's, if the turn writes that value another way
  };
  struct Turn {
    Role role;
    StringId text;
    Span tokens;       ///< none unless the turn is spoken
    Span entities;     ///< gold
    int32_t labelled;  ///< whether the corpus gave `entities`, even as an empty list
  };
  /// What one sample sees, besides the turns before its own.
  struct Retrieval {
    int32_t turn;
    Span hits;
  };

  StringPool strings;  ///< the first is the dialogue's id
  std::vector<Token> tokens;
  std::vector<Turn> turns;
  std::vector<StringId> entities;
  KnowledgeStore knowledge;  ///< its own
  std::vector<Hit> hits;
  std::vector<Retrieval> retrievals;  ///< one for each sample
  std::string file;                   ///< empty if it came from none
  int64_t line = 0;
  bool is_drill = false;  ///< whose turns are prompts and their lookups

  std::string_view id() const { return strings[0]; }
  std::string_view written(const Turn& turn, const Token& token) const {
    return slice(strings[turn.text], token.bytes);
  }
  /// As a model reads it.
  std::string_view spelling(const Turn& turn, const Token& token) const {
    return token.spelling != kNoString ? strings[token.spelling] : written(turn, token);
  }

  /// Calls `visit(store, hit)` on what a sample retrieved. `shared` is null if no knowledge is.
  void for_each_hit(const Retrieval& retrieval, const KnowledgeStore* shared, auto visit) const {
    for (const Hit& hit : slice(hits, retrieval.hits))
      visit(hit.scope == Hit::kOwn ? knowledge : *shared, hit);
  }

  /// Sets `is_value` of each token that one of its own cells holds, or that `is_shared_value` accepts.
  void mark_values(const std::function<bool(std::string_view)>& is_shared_value);

  /// Those of distinct names, the shared ones first.
  std::vector<std::string_view> table_names(const KnowledgeStore* shared) const;
};

}  // namespace polymath
