#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "ops/edges.hpp"
#include "samples/context.hpp"
#include "samples/lexicon.hpp"

namespace polymath::kokhan {

/// Rows of the embedding table: words and tags, which make up a sketch, then input-only marks.
class Symbols {
 public:
  explicit Symbols(Lexicon lexicon) : lexicon_(std::move(lexicon)) {}

  const Lexicon& lexicon() const { return lexicon_; }

  int64_t word(std::string_view spelling) const { return lexicon_.words.id(spelling); }
  int64_t tag(std::string_view name) const { return first_tag() + lexicon_.tags.id(name); }
  int64_t table(std::string_view name) const { return end_of_tags() + lexicon_.tables.id(name); }
  int64_t speaker(Role speaker) const { return first_speaker() + static_cast<int64_t>(speaker); }
  /// Counted back from the turn to be answered.
  int64_t turn(int64_t ago) const { return first_speaker() + kSpeakers + std::min(ago, kTurns - 1); }
  /// Within its turn.
  int64_t position(int64_t index) const { return size() - kPositions + std::min(index, kPositions - 1); }

  int64_t first_tag() const { return lexicon_.words.size(); }
  int64_t end_of_tags() const { return first_tag() + lexicon_.tags.size(); }
  int64_t size() const { return first_speaker() + kSpeakers + kTurns + kPositions; }

 private:
  static constexpr int64_t kSpeakers = 3;
  static constexpr int64_t kTurns = 32;
  static constexpr int64_t kPositions = 64;

  int64_t first_speaker() const { return end_of_tags() + lexicon_.tables.size(); }

  Lexicon lexicon_;
};

enum EdgeType : uint8_t { kIntraKb, kInterKb, kDialogueKb, kEdgeTypes };

/// One sample's heterogeneous graph: a node for each history word, each table and each cell.
struct Graph {
  static constexpr Word kNoValue = -1;
  static constexpr int32_t kUnseenTable = -1;

  struct Node {
    /// Their embeddings are summed. A history word has word, speaker, turn and position; a cell has the first
    /// three, as its row's name, its tag and its value; a global node has its table's name.
    std::array<int64_t, 4> symbols{};
    Word value = kNoValue;  ///< the table value that it spells
    Origin origin;
    int32_t table = kUnseenTable;  ///< which of equation 4's functions it goes through
  };

  Graph(const Context& context, const Symbols& symbols, int64_t most_history_words);

  /// The tag that stands for a word in a sketch; kPad if no cell spells it.
  int64_t tag_for(Word word) const { return word != kNoWord ? tags[word] : int64_t{kPad}; }

  std::vector<Node> nodes;
  int32_t history_words = 0;
  std::array<std::vector<Edge>, kEdgeTypes> edges;  ///< both ways, and none from a node to itself
  std::vector<int64_t> tags;                        ///< of each of the context's words
};

}  // namespace polymath::kokhan
