#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "knowledge/store.hpp"
#include "retrieval/hit.hpp"
#include "samples/answer.hpp"

namespace polymath::lookup {

/// A cell, triple, field or passage of the store.
struct Item {
  Hit::Kind kind;
  int32_t index;

  auto operator<=>(const Item&) const = default;
};

/// Words, some of which are cited.
struct Wording {
  struct Piece {
    std::string text;
    std::optional<Item> item;  ///< that it was copied from
    bool is_computed = false;

    bool operator==(const Piece&) const = default;
  };

  Wording() = default;
  Wording(std::string text) : pieces{{std::move(text)}} {}  // NOLINT(google-explicit-constructor)
  Wording(std::string_view text, Item item) : pieces{{std::string(text), item}} {}
  static Wording computed(std::string text);

  Wording& operator+=(const Wording& more);
  bool empty() const { return pieces.empty(); }
  std::string text() const;

  std::vector<Piece> pieces;
};

using Slots = std::map<std::string_view, Wording>;

/// Puts each wording in the place of its `{name}`. What is put in is never read as a template.
Wording fill(std::string_view pattern, const Slots& slots);

/// What a lookup comes to.
struct Reply {
  static constexpr size_t kMostRows = 10;

  /// Adds a sentence, unless it has that one.
  void add(Wording sentence);
  /// The same for one that answers.
  void say(Wording sentence);
  void decline(Abstention why, Wording sentence);
  std::optional<Abstention> abstention() const { return has_fact ? std::nullopt : first_reason; }

  /// To the last turn of `asked`. `lookup` is the text that computed facts cite.
  Answer to_answer(const Context& asked, const KnowledgeStore& store, const std::string& lookup,
                   Tokenizer& tokenizer) const;

  Wording wording;
  bool has_fact = false;
  std::optional<Abstention> first_reason;
  std::vector<bool> verdicts;  ///< each yes or no that it gives
  std::vector<Item> rows;      ///< the first few that something was computed from
  int64_t all_rows = 0;
};

}  // namespace polymath::lookup
