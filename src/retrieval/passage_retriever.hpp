#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "retrieval/index.hpp"

namespace polymath {

/// The part of a Retriever that ranks passages: by the titles said, then by rare words.
class PassageRetriever {
 public:
  PassageRetriever(const KnowledgeIndex& index, size_t most, bool by_title_alone)
      : index_(index), most_(most), by_title_alone_(by_title_alone) {}

  void observe(const SegmentedText& turn, std::span<const Mention> mentions, Role role);
  /// Best first.
  const std::vector<int32_t>& passages() const { return passages_; }

 private:
  int32_t title_of(int32_t passage) const { return index_.name_of(index_.store().passages[passage].title); }
  std::vector<ScoredItem> rank(std::vector<Term> terms, std::optional<int32_t> title, size_t most) const;

  const KnowledgeIndex& index_;
  size_t most_;
  bool by_title_alone_;
  std::vector<int32_t> passages_;
  bool best_was_named_ = false;
};

}  // namespace polymath
