#pragma once

#include <deque>
#include <vector>

#include "retrieval/ranking.hpp"
#include "retrieval/row_query.hpp"

namespace polymath {

/// The part of a Retriever that ranks rows: those named, then those that fit most of what was said.
class RowRetriever {
 public:
  explicit RowRetriever(const KnowledgeIndex& index);

  void observe(const SegmentedText& turn, std::span<const Mention> mentions, Role role);
  /// Runs of the store's cells, the best row's first.
  std::vector<Span> retrieve() const;

 private:
  struct TurnQuery {
    TurnQuery(const KnowledgeIndex& index, const SegmentedText& turn, std::span<const Mention> mentions,
              Role by)
        : terms(index, turn, mentions), role(by) {}
    RowQuery terms;
    Role role;
  };

  using Entries = const std::vector<RowQuery::Entry>& (RowQuery::*)() const;
  std::vector<int32_t> best_rows(Entries entries, size_t most) const;
  std::vector<int32_t> rank_rows() const;

  const KnowledgeIndex& index_;
  const RowIndex& rows_;
  std::deque<TurnQuery> turns_;  ///< the last few, latest first
  Latest named_;
};

}  // namespace polymath
