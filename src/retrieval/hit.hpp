#pragma once

#include <cstdint>
#include <vector>

#include "common/span.hpp"

namespace polymath {

/// The most that a sample retrieves from one store.
inline constexpr int32_t kMostTriples = 200;

struct RetrievalOptions {
  int64_t passages = 3;  ///< the most that a sample gets
  /// For a run from a pack of version 1 or 2, which must be given a dialogue's own knowledge as it was in
  /// training: texts whole and by title alone, and triples in their order.
  bool legacy = false;
};

/// Neighbouring items of a store that retrieval gave a sample. Packs store these numbers.
struct Hit {
  /// A triple is read from the end that was said, and the other is copied: the head, if it is reversed.
  enum Kind : int32_t { kTables, kCells, kTriples, kReversedTriples, kPassages, kFields };
  enum Scope : int32_t { kOwn, kShared };

  Kind kind;
  Scope scope;
  Span items;

  bool is_triples() const { return kind == kTriples || kind == kReversedTriples; }
};

/// Extends the last hit if it can.
inline void add_hit(std::vector<Hit>& hits, const Hit& hit) {
  if (hit.items.empty()) return;
  if (!hits.empty() && hits.back().kind == hit.kind && hits.back().scope == hit.scope &&
      hits.back().items.end == hit.items.begin) {
    hits.back().items.end = hit.items.end;
  } else {
    hits.push_back(hit);
  }
}

}  // namespace polymath
