#include "pretrained/chat_format.hpp"

#include "common/errors.hpp"

namespace polymath {

ChatFormat::ChatFormat(const Bpe& tokenizer, const std::string& model) : tokenizer_(tokenizer) {
  const auto marks = [&](const std::string& mark, std::string_view text = "") {
    const auto id = tokenizer.added_token(mark);
    if (!id) refuse("{}: is not supported: its tokenizer has neither ChatML's roles nor Llama 3's", model);
    Tokens tokens = tokenizer.encode(text);
    tokens.insert(tokens.begin(), *id);
    return tokens;
  };
  if (tokenizer.added_token("<|im_start|>")) {
    before_role_ = marks("<|im_start|>");
    after_role_ = tokenizer.encode("\n");
    footer_ = marks("<|im_end|>", "\n");
  } else {
    opening_ = marks("<|begin_of_text|>");
    before_role_ = marks("<|start_header_id|>");
    after_role_ = marks("<|end_header_id|>", "\n\n");
    footer_ = marks("<|eot_id|>");
  }
}

ChatFormat::Tokens ChatFormat::header(std::string_view role) const {
  Tokens tokens = tokenizer_.encode(role);
  tokens.insert(tokens.begin(), before_role_.begin(), before_role_.end());
  tokens.insert(tokens.end(), after_role_.begin(), after_role_.end());
  return tokens;
}

}  // namespace polymath
