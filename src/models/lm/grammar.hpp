#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/lm/references.hpp"

namespace polymath::lm {

/// Where an answer stands: in plain text, or in a reference of which it has written so much.
using OpenKey = std::optional<std::string>;

/// Keeps an answer to plain text and references that exist.
class Grammar {
 public:
  /// The tokenizer must outlive it.
  Grammar(const Bpe& tokenizer, int32_t stop);

  /// Returns whether the bytes may come next.
  static bool advance(OpenKey& key, std::string_view bytes, const References& references);
  /// Sets the scores of all tokens that may not come next to minus infinity.
  void forbid(std::span<float> scores, const OpenKey& key, const References& references) const;

 private:
  /// `tokens` agree in their first `depth` bytes, which have led to `key`.
  void collect(std::span<const int32_t> tokens, size_t depth, const OpenKey& key,
               const References& references, std::vector<int32_t>& allowed) const;

  const Bpe& tokenizer_;
  std::vector<int32_t> sorted_;   ///< by their bytes, which makes them a trie
  std::vector<int32_t> opening_;  ///< those with a brace
  std::vector<int32_t> added_;    ///< but for the stop token
};

}  // namespace polymath::lm
