#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "corpus/shared/index.hpp"
#include "corpus/shared/latest.hpp"
#include "corpus/shared/picks.hpp"
#include "corpus/shared/row_retriever.hpp"

namespace polymath {

/// Follows a dialogue turn by turn, and picks from shared knowledge. It is asked before it hears a response,
/// so it cannot look at one. docs/knowledge.md states the rules.
class SharedRetriever {
 public:
  explicit SharedRetriever(const KnowledgeIndex& index);

  void hear(const CutText& turn, Speaker speaker);
  /// Adds a sample.
  void pick(Picks& picks) const;

 private:
  void add_facts(std::vector<EncodedDialogue::Fact>& facts) const;
  void follow_texts(const CutText& turn, std::optional<int32_t> title);

  const KnowledgeIndex& index_;
  RowRetriever rows_;
  boost::unordered_flat_set<int32_t> said_;
  Latest entities_;
  int32_t text_ = Picks::kNone;
  bool text_was_named_ = false;
  int32_t infobox_ = Picks::kNone;
};

}  // namespace polymath
