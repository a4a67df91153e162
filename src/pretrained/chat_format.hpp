#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pretrained/bpe.hpp"

namespace polymath {

/// The tokens around a chat's messages: ChatML's, or Llama 3's.
class ChatFormat {
 public:
  using Tokens = std::vector<int32_t>;

  /// Refuses a tokenizer that has neither's. It must outlive this.
  ChatFormat(const Bpe& tokenizer, const std::string& model);

  const Tokens& opening() const { return opening_; }
  /// Before a message's text, which must not start with white space.
  Tokens header(std::string_view role) const;
  /// After it. A model ends its message with the first of these.
  const Tokens& footer() const { return footer_; }

 private:
  const Bpe& tokenizer_;
  Tokens opening_, before_role_, after_role_, footer_;
};

}  // namespace polymath
