#pragma once

#include <array>
#include <vector>

#include "models/kokhan/symbols.hpp"
#include "ops/edge.hpp"
#include "samples/context.hpp"

namespace polymath::kokhan {

enum EdgeType : uint8_t { kIntraKb, kInterKb, kDialogueKb, kEdgeTypes };

/// One sample's heterogeneous graph. Its nodes are the history's words, a global node for each table, and the
/// cells.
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

  std::vector<Node> nodes;
  int32_t history_words = 0;
  std::array<std::vector<Edge>, kEdgeTypes> edges;  ///< both ways, and none from a node to itself
  /// The tag that stands for a word in a sketch; kPad if no cell spells it.
  int64_t tag_for(Word word) const { return word != kNoWord ? tags[word] : int64_t{kPad}; }

  std::vector<int64_t> tags;  ///< of each of the context's words
};

}  // namespace polymath::kokhan
