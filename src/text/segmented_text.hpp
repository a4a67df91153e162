#pragma once

#include <unicode/uchar.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/span.hpp"
#include "common/text.hpp"
#include "common/utf8.hpp"
#include "text/names.hpp"
#include "text/tokenizer.hpp"

namespace polymath {

/// A text with its words and its case-folded form, for finding names. The tokenizer must outlive it.
class SegmentedText {
 public:
  SegmentedText(std::string_view text, Tokenizer& tokenizer)
      : text_(text), folded_(fold_case(text)), words_(tokenizer.cut(text)), tokenizer_(&tokenizer) {}

  std::string_view text() const { return text_; }
  std::string_view folded() const { return folded_; }
  std::string_view folded(ByteRange part) const { return folded().substr(part.begin, part.end - part.begin); }
  const std::vector<ByteRange>& words() const { return words_; }

  /// Whether a word is worth indexing: not punctuation, and of more than one character.
  bool is_keyword(ByteRange word) const {
    return u_isalnum(next_character(folded_, word.begin)) && word.begin < word.end;
  }

  /// Calls `found(number, length)` for each name that stands at `offset`, and not inside a longer word.
  template <class Found>
  void for_each_name_at(const NameIndex& names, size_t offset, Found found) const {
    names.for_each_prefix(folded().substr(offset), [&](int32_t name, size_t length) {
      if (tokenizer_->stands_alone(text_, words_, {offset, offset + length})) found(name, length);
    });
  }

  /// The bytes of each word, but with one token wherever `value_length_at(offset)` is not zero.
  template <class ValueLengthAt>
  std::vector<Span> tokens(ValueLengthAt value_length_at) const {
    std::vector<Span> tokens;
    size_t done = 0;
    const auto emit = [&](size_t begin, size_t end) {
      if (begin >= end) return;
      tokens.push_back({static_cast<int32_t>(begin), static_cast<int32_t>(end)});
      done = end;
    };
    for (const ByteRange& word : words_) {
      for (size_t offset = std::max(word.begin, done); offset < word.end;) {
        if (const size_t length = value_length_at(offset); length > 0) {
          emit(std::max(word.begin, done), offset);
          emit(offset, offset + length);
          offset = done;
        } else {
          next_character(text_, offset);
        }
      }
      emit(std::max(word.begin, done), word.end);
    }
    return tokens;
  }

 private:
  std::string text_;
  std::string folded_;
  std::vector<ByteRange> words_;
  const Tokenizer* tokenizer_;
};

}  // namespace polymath
