#include "text/tokenizer.hpp"

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "common/utf8.hpp"

namespace polymath {
namespace {

void append_between_spaces(std::string_view text, ByteRange range, std::vector<ByteRange>& words) {
  size_t begin = range.begin;
  for (size_t offset = begin; offset < range.end;) {
    const size_t start = offset;
    if (!u_isUWhiteSpace(next_character(text, offset))) continue;
    if (start > begin) words.push_back({begin, start});
    begin = offset;
  }
  if (begin < range.end) words.push_back({begin, range.end});
}

/// The word that a cut at `offset` would split, if any.
const ByteRange* word_around(std::span<const ByteRange> words, size_t offset) {
  const auto word = std::ranges::upper_bound(words, offset, {}, &ByteRange::end);
  return word != words.end() && word->begin < offset ? &*word : nullptr;
}

/// ICU reads these as part of a number when they stand between digits, as in "评分4.5，100元".
bool parts_numbers(char32_t character) {
  return character == U'，' || character == U'；' || character == ';';
}

}  // namespace

TokenizerKind parse_tokenizer(std::string_view name) {
  if (name == "icu") return TokenizerKind::kIcu;
  if (name == "whitespace") return TokenizerKind::kWhitespace;
  refuse("the tokenizer must be 'icu' or 'whitespace', not {}", quote(name));
}

std::string_view name_of(TokenizerKind kind) { return kind == TokenizerKind::kIcu ? "icu" : "whitespace"; }

bool is_unspaced_script(int32_t character) {
  UErrorCode status = U_ZERO_ERROR;
  return u_isalpha(character) && uscript_breaksBetweenLetters(uscript_getScript(character, &status));
}

Tokenizer::Tokenizer(TokenizerKind kind) {
  if (kind == TokenizerKind::kWhitespace) return;
  UErrorCode status = U_ZERO_ERROR;
  icu_.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  if (U_FAILURE(status)) fail("ICU has no word rules: {}", u_errorName(status));
}

std::vector<ByteRange> Tokenizer::cut(std::string_view text) {
  std::vector<ByteRange> words;
  if (!icu_) {
    append_between_spaces(text, {0, text.size()}, words);
    return words;
  }
  UErrorCode status = U_ZERO_ERROR;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length is given
  const icu::LocalUTextPointer utf8(
      utext_openUTF8(nullptr, text.data(), static_cast<int64_t>(text.size()), &status));
  icu_->setText(utf8.getAlias(), status);
  if (U_FAILURE(status)) fail("ICU cannot cut {}: {}", quote(text), u_errorName(status));
  size_t begin = 0;
  for (int32_t end = icu_->next(); end != icu::BreakIterator::DONE; end = icu_->next()) {
    append_between_spaces(text, {begin, static_cast<size_t>(end)}, words);
    begin = end;
  }
  return words;
}

bool Tokenizer::stands_alone(std::string_view text, std::span<const ByteRange> words, ByteRange name) const {
  const auto may_cut_at = [&](size_t offset) {
    const ByteRange* word = word_around(words, offset);
    if (word == nullptr) return true;
    if (!icu_) return false;
    const int32_t before = character_before(text, offset);
    const int32_t after = character_at(text, offset);
    // The dictionary does not know the name, and may have joined one end of it to a neighbour.
    if (is_unspaced_script(before) && is_unspaced_script(after))
      return name.begin < word->begin || name.end > word->end;
    const std::string_view rest = text.substr(offset, word->end - offset);
    return parts_numbers(before) || parts_numbers(after) || rest == "'s" || rest == "’s";
  };
  return may_cut_at(name.begin) && may_cut_at(name.end);
}

}  // namespace polymath
