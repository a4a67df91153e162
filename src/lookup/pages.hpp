#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "lookup/catalogue.hpp"

namespace polymath::lookup {

/// The documents of a store, by sentence. The catalogue must outlive it.
class Pages {
 public:
  struct Sentence {
    int32_t passage;
    ByteRange bytes;
  };

  explicit Pages(const Catalogue& catalogue);

  int32_t size() const { return count_of(sentences_); }
  int32_t passage_of(int32_t sentence) const { return sentences_[sentence].passage; }
  std::string_view text_of(int32_t sentence) const;
  std::string_view title_of(int32_t sentence) const;
  /// Its section's heading, or else the title.
  std::string_view heading_of(int32_t sentence) const;
  /// With its title and heading, without which "It opens in May" is about nothing.
  std::string in_context(int32_t sentence) const;

  /// Those of the documents and sections that these words name.
  std::vector<int32_t> titled(std::string_view name) const;
  /// The same, and others that say the words.
  std::vector<int32_t> about(std::string_view name) const;
  /// Up to `most` of those, which are ascending, by the words that they share with the text and few others
  /// do.
  std::vector<int32_t> sharing_rare_words(std::string_view text, std::span<const int32_t> among,
                                          size_t most) const;
  /// Those of documents that are not about one of the catalogue's things.
  const std::vector<int32_t>& general() const { return general_; }

 private:
  const Catalogue& catalogue_;
  std::vector<Sentence> sentences_;
  std::vector<int32_t> general_;
  boost::unordered_flat_map<std::string, std::vector<int32_t>> by_heading_, by_word_;
};

/// Of those sentences, the few that answer a question, in order; often none.
using Reader = std::function<std::vector<int32_t>(std::string_view question, std::span<const int32_t> among)>;

}  // namespace polymath::lookup
