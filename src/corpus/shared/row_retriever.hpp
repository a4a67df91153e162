#pragma once

#include <deque>
#include <vector>

#include "corpus/shared/latest.hpp"
#include "corpus/shared/picks.hpp"
#include "corpus/shared/row_clues.hpp"

namespace polymath {

/// The part of SharedRetriever that picks rows: those named, then those that fit most of what was said.
class RowRetriever {
 public:
  explicit RowRetriever(const KnowledgeIndex& index);

  void hear(const CutText& turn, std::span<const Mention> mentions, Speaker speaker);
  /// Best first.
  void pick(std::vector<Picks::Run>& runs) const;

 private:
  struct Heard {
    Heard(const KnowledgeIndex& index, const CutText& turn, std::span<const Mention> mentions, Speaker by)
        : clues(index, turn, mentions), speaker(by) {}
    RowClues clues;
    Speaker speaker;
  };

  using Entries = const std::vector<RowClues::Entry>& (RowClues::*)() const;
  std::vector<int32_t> best_rows(Entries entries, size_t most) const;
  std::vector<int32_t> rank_rows() const;

  const KnowledgeIndex& index_;
  std::deque<Heard> turns_;  ///< the last few, latest first
  Latest named_;
};

}  // namespace polymath
