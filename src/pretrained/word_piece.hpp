#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/json.hpp"

namespace polymath {

/// BERT's tokenizer, from a tokenizer.json. No text becomes a special token.
class WordPiece {
 public:
  explicit WordPiece(const Json& tokenizer);

  std::vector<int64_t> encode(std::string_view text) const;
  int64_t opening() const { return opening_; }
  int64_t separator() const { return separator_; }
  int64_t size() const { return size_; }

 private:
  void add_word(const std::string& word, std::vector<int64_t>& ids) const;

  boost::unordered_flat_map<std::string, int64_t> ids_;
  bool lowers_case_, strips_accents_;
  int64_t opening_, separator_, unknown_, size_ = 0;
};

}  // namespace polymath
