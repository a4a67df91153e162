#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/json.hpp"

namespace polymath {

/// The steps of a tokenizer.json that come before its merges.
class PreTokenizer {
 public:
  /// Refuses any step that it does not know, and a tokenizer that does not work on bytes.
  explicit PreTokenizer(const Json& tokenizer);

  std::string normalize(std::string_view text) const;
  /// The pieces that no token spans. Together they are the text.
  std::vector<std::string_view> split(std::string_view text) const;

 private:
  struct Pattern;

  void add_step(const Json& step);
  void add_pattern(std::string pattern, const Json& source);

  bool composes_ = false;
  bool is_byte_level_ = false;
  std::vector<std::shared_ptr<const Pattern>> patterns_;
};

}  // namespace polymath
