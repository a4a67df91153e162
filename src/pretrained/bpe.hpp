#pragma once

#include <boost/core/noncopyable.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pretrained/pre_tokenizer.hpp"

namespace polymath {

/// Byte-level BPE, from a tokenizer.json. No text becomes an added token, such as the mark of a role. Threads
/// may use it at once.
class Bpe : boost::noncopyable {
 public:
  struct Token {
    int32_t id;
    size_t end;  ///< in the normalized text
  };

  explicit Bpe(const Json& tokenizer);

  std::string normalize(std::string_view text) const { return pre_tokenizer_.normalize(text); }
  /// Of a normalized text. A byte that has no token is left out, as `tokenizers` leaves it.
  std::vector<Token> tokenize(std::string_view text) const;
  std::vector<int32_t> encode(std::string_view text) const;

  /// One more than the largest id.
  int32_t size() const { return static_cast<int32_t>(spellings_.size()); }
  /// Empty for an added token.
  const std::string& bytes_of(int32_t id) const { return spellings_[id]; }
  std::optional<int32_t> added_token(const std::string& content) const;
  /// With the contents of added tokens.
  std::string decode(std::span<const int32_t> ids) const;

 private:
  struct Merge {
    int32_t rank;
    int32_t id;
  };

  void read_merges(const Json& merges);
  void merge_word(std::string_view word, size_t offset, std::vector<Token>& tokens) const;

  PreTokenizer pre_tokenizer_;
  std::vector<std::string> spellings_;
  boost::unordered_flat_map<std::string_view, int32_t> ids_;
  boost::unordered_flat_map<std::pair<int32_t, int32_t>, Merge> merges_;
  std::map<int32_t, std::string> added_;
  bool takes_whole_words_;  ///< if they are tokens, whatever the merges would make of them
};

}  // namespace polymath
