#include "retrieval/retriever.hpp"

#include <ranges>

#include "retrieval/passage_retriever.hpp"
#include "retrieval/row_retriever.hpp"

namespace polymath {
namespace {

constexpr size_t kTurnsReviewed = 64;
/// What each name gets before any gets more, so that a hub leaves room for the names said before it.
constexpr size_t kFirstTriples = kMostTriples / 4;
/// A triple has two ends, so that many names, or triples of one name, are enough to fill the budget.
constexpr size_t kEnoughToFill = 2 * kMostTriples;

}  // namespace

/// Retrieval from one store.
class Retriever::Source {
 public:
  Source(const KnowledgeIndex& index, Hit::Scope scope, size_t most_passages, bool legacy)
      : index_(index),
        store_(index.store()),
        scope_(scope),
        legacy_(legacy),
        passages_(index, most_passages, legacy) {
    if (index.rows() != nullptr) rows_.emplace(index);
  }

  void observe(const SegmentedText& turn, Role role) {
    const std::vector<Mention> mentions = index_.mentions_in(turn);
    for (const auto& [name, bytes] : mentions) {
      said_.insert(name);
      if (index_.has_triples(name)) entities_.add(name);
      if (index_.infobox_of(name)) infobox_title_ = name;
    }
    if (!store_.passages.empty()) passages_.observe(turn, mentions, role);
    if (rows_) rows_->observe(turn, mentions, role);
  }

  void add_tables(std::vector<Hit>& hits) const {
    add_hit(hits, {Hit::kTables, scope_, {0, count_of(store_.tables)}});
  }

  void add_cells(std::vector<Hit>& hits) const {
    for (const Span cells : rows_ ? rows_->retrieve() : std::vector{Span{0, count_of(store_.cells)}})
      add_hit(hits, {Hit::kCells, scope_, cells});
  }

  void add_triples(std::vector<Hit>& hits) const {
    boost::unordered_flat_set<int32_t> taken;
    for (const size_t share : {legacy_ ? 0 : kFirstTriples, size_t{kMostTriples}}) {
      for (const int32_t name : entities_.items()) {
        const size_t enough = std::min<size_t>(taken.size() + share, kMostTriples);
        if (taken.size() == enough) break;
        std::vector<int32_t> triples = index_.triples_of(name, kEnoughToFill);
        if (legacy_) std::ranges::sort(triples);
        for (const int32_t triple : triples) {
          if (taken.size() == enough) break;
          if (!taken.insert(triple).second) continue;
          const bool head_was_said = said_.contains(index_.name_of(store_.triples[triple].head));
          add_hit(hits,
                  {head_was_said ? Hit::kTriples : Hit::kReversedTriples, scope_, {triple, triple + 1}});
        }
      }
    }
  }

  /// Returns whether there is a passage of that rank.
  bool add_passage(std::vector<Hit>& hits, size_t rank) const {
    const std::vector<int32_t>& passages = passages_.passages();
    if (rank < passages.size()) add_hit(hits, {Hit::kPassages, scope_, {passages[rank], passages[rank] + 1}});
    return rank < passages.size();
  }

  /// Returns whether there is one.
  bool add_infobox(std::vector<Hit>& hits) const {
    const auto box = index_.infobox_of(infobox_title_);
    if (box) add_hit(hits, {Hit::kFields, scope_, store_.infoboxes[*box].fields});
    return box.has_value();
  }

 private:
  const KnowledgeIndex& index_;
  const KnowledgeStore& store_;
  Hit::Scope scope_;
  bool legacy_;
  std::optional<RowRetriever> rows_;
  PassageRetriever passages_;
  boost::unordered_flat_set<int32_t> said_;
  Latest entities_{kEnoughToFill};
  int32_t infobox_title_ = -1;
};

Retriever::Retriever(const KnowledgeIndex& own, const KnowledgeIndex* shared, const RetrievalOptions& options)
    : most_passages_(options.passages) {
  sources_.push_back(std::make_unique<Source>(own, Hit::kOwn, most_passages_, options.legacy));
  if (shared != nullptr)
    sources_.push_back(std::make_unique<Source>(*shared, Hit::kShared, most_passages_, false));
}

Retriever::~Retriever() = default;

void Retriever::observe(SegmentedText turn, Role role) {
  for (const auto& source : sources_) source->observe(turn, role);
  recent_turns_.emplace_back(std::move(turn), role);
  if (recent_turns_.size() > kTurnsReviewed) recent_turns_.pop_front();
}

void Retriever::review_recent_turns() {
  for (const auto& [turn, role] : recent_turns_) sources_.front()->observe(turn, role);
}

std::vector<Hit> Retriever::retrieve() const {
  std::vector<Hit> hits;
  // A dialogue's own tables and rows are numbered on from the shared ones.
  for (const auto& source : sources_ | std::views::reverse) source->add_tables(hits);
  for (const auto& source : sources_) source->add_cells(hits);
  for (const auto& source : sources_) source->add_triples(hits);
  // The two take turns at the passages. A sample has one infobox.
  for (size_t rank = 0, passages = 0; rank < most_passages_; ++rank) {
    for (const auto& source : sources_) {
      if (passages < most_passages_ && source->add_passage(hits, rank)) ++passages;
    }
  }
  for (const auto& source : sources_) {
    if (source->add_infobox(hits)) break;
  }
  return hits;
}

}  // namespace polymath
