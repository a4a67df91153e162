#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A dialogue as one line of a corpus states it. docs/data.md has the format.
namespace polymath {

inline constexpr std::array<std::string_view, 3> kSplits = {"train", "valid", "test"};

/// The file by which a folder is known to hold an imported corpus.
inline constexpr std::string_view kImportReceipt = ".imported";

struct Triple {
  std::string head;
  std::string relation;
  std::string tail;
  bool operator==(const Triple&) const = default;
};

struct Text {
  std::string title;
  std::string paragraph;
  bool operator==(const Text&) const = default;
};

/// An infobox's key or a row's column, with one value for a scalar, several for a list and none for null.
struct Attribute {
  std::string name;
  std::vector<std::string> values;
  bool operator==(const Attribute&) const = default;
};

struct Infobox {
  std::string title;
  std::vector<Attribute> attributes;
  bool operator==(const Infobox&) const = default;
};

/// Its first column names it.
using Row = std::vector<Attribute>;

struct Table {
  std::string name;
  std::vector<Row> rows;
  bool operator==(const Table&) const = default;
};

struct Knowledge {
  std::vector<Triple> triples;
  std::vector<Text> texts;
  std::vector<Infobox> infoboxes;
  std::vector<Table> tables;
  bool operator==(const Knowledge&) const = default;
};

/// A turn that names no speaker is a peer's. Packs store these numbers.
enum class Role : int32_t { kPeer, kUser, kAssistant, kSystem, kDeveloper, kTool };

inline std::string_view name_of(Role role) {
  constexpr std::array kNames = {"peer", "user", "assistant", "system", "developer", "tool"};
  return kNames.at(static_cast<size_t>(role));
}

/// Prompts and tools' results are kept, but take no part in the talk: answers do not count them as turns.
inline bool is_spoken(Role role) { return role <= Role::kAssistant; }

struct Turn {
  Role role = Role::kPeer;
  std::string text;
  std::optional<std::vector<std::string>> entities;  ///< gold, for scoring alone
  Knowledge knowledge;                               ///< seen only by the samples after this turn
  bool is_target = true;                             ///< if not, it is history and never a sample
  bool operator==(const Turn&) const = default;
};

struct Dialogue {
  std::string id;
  std::vector<Turn> turns;
  Knowledge knowledge;
  bool oracle = false;  ///< whether its knowledge was chosen by looking at its responses
  bool operator==(const Dialogue&) const = default;

  /// Whether a model is asked for this turn.
  bool is_sample(size_t turn) const {
    if (!turns[turn].is_target) return false;
    if (turns[turn].role != Role::kAssistant && turns[turn].role != Role::kPeer) return false;
    while (turn > 0 && !is_spoken(turns[turn - 1].role)) --turn;
    return turn > 0;
  }
};

}  // namespace polymath
