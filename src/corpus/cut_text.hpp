#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "corpus/names.hpp"
#include "corpus/tokenizer.hpp"

namespace polymath {

/// A text with what a search for names needs of it. The text and the tokenizer must outlast it.
class CutText {
 public:
  CutText(std::string_view text, Tokenizer& tokenizer)
      : text_(text), folded_(fold_case(text)), words_(tokenizer.cut(text)), tokenizer_(&tokenizer) {}

  std::string_view text() const { return text_; }
  std::string_view folded() const { return folded_; }
  const std::vector<Piece>& words() const { return words_; }

  /// Calls `found(number, length)` for each name that stands at `offset` in its own right, shortest first.
  template <class Found>
  void for_each_name_at(const NameIndex& names, size_t offset, Found found) const {
    names.for_each_prefix(folded().substr(offset), [&](int32_t name, size_t length) {
      if (tokenizer_->stands_alone(text_, words_, {offset, offset + length})) found(name, length);
    });
  }

  /// The words, but with one piece wherever `whole_length_at(offset)` is not zero.
  template <class WholeLengthAt>
  std::vector<Piece> tokens(WholeLengthAt whole_length_at) const {
    std::vector<Piece> pieces;
    size_t done = 0;
    const auto emit = [&](size_t begin, size_t end) {
      if (begin >= end) return;
      pieces.push_back({begin, end});
      done = end;
    };
    for (const Piece& word : words_) {
      for (size_t offset = std::max(word.begin, done); offset < word.end;) {
        if (const size_t length = whole_length_at(offset); length > 0) {
          emit(std::max(word.begin, done), offset);
          emit(offset, offset + length);
          offset = done;
        } else {
          next_character(text_, offset);
        }
      }
      emit(std::max(word.begin, done), word.end);
    }
    return pieces;
  }

 private:
  std::string_view text_;
  std::string folded_;
  std::vector<Piece> words_;
  const Tokenizer* tokenizer_;
};

}  // namespace polymath
