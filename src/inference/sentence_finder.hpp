#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory>
#include <optional>

#include "decoding/search_settings.hpp"
#include "lookup/pages.hpp"
#include "models/bert/encoder.hpp"
#include "sharding/pack.hpp"

namespace polymath {

/// Finds the sentences that answer a question. A sentence encoder picks a few by meaning, rare words add to
/// them, and a cross-encoder judges whether each holds the answer. It loads the two when it first has pages.
class SentenceFinder {
 public:
  /// `stored` are used if they are of this encoder.
  SentenceFinder(SearchSettings settings, SentenceVectors stored = {})
      : settings_(std::move(settings)), vectors_(std::move(stored)) {}

  /// Encodes those sentences that the last pages did not have. The pages must outlive the reader.
  lookup::Reader reader_for(const lookup::Pages& pages);
  /// Of the last pages.
  const SentenceVectors& vectors() const { return vectors_; }

 private:
  void encode(const lookup::Pages& pages);

  SearchSettings settings_;
  SentenceVectors vectors_;
  std::shared_ptr<const bert::Encoder> encoder_, judge_;
};

}  // namespace polymath
