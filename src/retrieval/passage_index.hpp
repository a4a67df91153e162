#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "retrieval/ranking.hpp"
#include "text/segmented_text.hpp"
#include "text/string_pool.hpp"

namespace polymath {

/// Which passages hold each keyword, and which have each title. A title is a name's number.
class PassageIndex {
 public:
  /// Passages come in ascending order, and one may come in several parts.
  void add(int32_t passage, int32_t title, const SegmentedText& part);
  void remove(int32_t passage, int32_t title, const SegmentedText& part);

  ItemList with_title(int32_t title) const;
  /// A term for each of the rarest words of a turn. `passages` is the number of them all.
  std::vector<Term> rare_words_of(const SegmentedText& turn, size_t passages) const;
  /// Of a word that `holding` of the passages hold.
  static int16_t word_weight(size_t holding, size_t passages);

 private:
  boost::unordered_flat_map<std::string, std::vector<int32_t>, StringHash, std::equal_to<>> by_word_;
  boost::unordered_flat_map<int32_t, std::vector<int32_t>> by_title_;
};

}  // namespace polymath
