#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/shared/ranking.hpp"
#include "corpus/tokenizer.hpp"

namespace polymath {

/// Which items hold each word, in any letter case. Punctuation and words of one character are left out.
class WordIndex {
 public:
  /// Items come in ascending order.
  void add(int32_t item, std::string_view text, Tokenizer& tokenizer);
  void finish(int32_t items);

  /// Its key in `postings`.
  std::optional<int32_t> find(std::string_view folded) const;
  const CluePostings& postings() const { return postings_; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  boost::unordered_flat_map<std::string, int32_t, Hash, std::equal_to<>> keys_;
  std::vector<Postings::Entry> entries_;
  CluePostings postings_;
};

}  // namespace polymath
