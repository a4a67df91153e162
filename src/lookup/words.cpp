#include "lookup/words.hpp"

#include <unicode/uchar.h>

#include <algorithm>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "text/normalization.hpp"

namespace polymath::lookup {
namespace {

bool is_ascii_letter(int32_t character) { return (character | 0x20) >= 'a' && (character | 0x20) <= 'z'; }

bool is_in_word(int32_t character) {
  if (character < 0x80) return is_ascii_letter(character) || is_digit(character);
  return u_isalnum(character) || (U_GET_GC_MASK(character) & U_GC_M_MASK) != 0;
}

size_t end_of_word(std::string_view text, size_t end) {
  int32_t last = next_character(text, end);
  if (last >= 0x80 && is_unspaced_script(last)) return end;
  for (size_t next = end; next < text.size(); end = next) {
    const int32_t character = next_character(text, next), after = character_at(text, next);
    const bool goes_on = is_in_word(character)        ? character < 0x80 || !is_unspaced_script(character)
                         : is_digit(last)             ? is_among(character, U".,:") && is_digit(after)
                         : is_among(character, U"+#") ? !is_in_word(after)
                                                      : is_apostrophe(character) && is_in_word(after);
    if (!goes_on) break;
    last = character;
  }
  return end;
}

std::string key_of_word(std::string_view word) {
  if (!std::ranges::all_of(word, [](char byte) { return is_ascii_letter(byte) || is_digit(byte); }))
    return normalize(word);
  std::string key(word);
  for (char& byte : key) byte |= 0x20;
  return key;
}

/// Whether a sentence ends before `offset`, where white space stands.
bool ends_sentence(std::string_view text, size_t begin, size_t offset) {
  const std::string_view rest = trim(text.substr(offset, 64));
  const std::string_view gap = text.substr(offset, rest.empty() ? 64 : rest.data() - &text[offset]);
  if (std::ranges::count(gap, '\n') > 1) return true;
  if (u_islower(character_at(rest, 0))) return false;
  if (gap.find('\n') != std::string_view::npos) return true;
  std::string_view before = text.substr(begin, offset - begin);
  before = before.substr(0, before.find_last_not_of("\")'") + 1);
  const std::string_view word = before.substr(before.find_last_of(" \n") + 1);
  // "Dr.", "St." and the "1." of a list end none.
  if (word.ends_with('.') && word.size() <= 3 && (is_capitalized(word) || word.size() == before.size()))
    return false;
  return is_among(character_before(before, before.size()), U".!?。！？");
}

}  // namespace

std::vector<TextWord> words_in(std::string_view text) {
  std::vector<TextWord> words;
  for (size_t offset = 0; offset < text.size();) {
    const size_t begin = offset;
    const int32_t character = next_character(text, offset);
    if (character == '&') words.push_back({"and", {begin, offset}});
    if (is_among(character, U"<>≤≥") && is_digit(character_at(text, offset)))
      words.push_back({std::string(text.substr(begin, offset - begin)), {begin, offset}});
    if (!is_in_word(character)) continue;
    offset = end_of_word(text, begin);
    std::string key = key_of_word(text.substr(begin, offset - begin));
    // The grade "B-" is not "B".
    if (key.size() <= 2 && u_isupper(character) && character_at(text, offset) == '-' &&
        !is_in_word(character_at(text, offset + 1)))
      key += text[offset++];
    if (!key.empty()) words.push_back({std::move(key), {begin, offset}});
  }
  return words;
}

std::string key_of(TextWords words) {
  std::string key;
  for (const TextWord& word : words) (key += key.empty() ? "" : " ") += word.key;
  return key;
}

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

bool is_capitalized(std::string_view text) { return u_isupper(character_at(text, 0)) != 0; }

std::string capitalized(std::string_view text) {
  std::string result;
  size_t rest = 0;
  if (!text.empty()) append_character(result, u_totitle(next_character(text, rest)));
  return result += text.substr(rest);
}

std::vector<ByteRange> sentences_in(std::string_view text) {
  const auto is_blank = [&](size_t at) { return static_cast<unsigned char>(text[at]) <= ' '; };
  std::vector<ByteRange> sentences;
  for (size_t begin = 0, end = 1; end <= text.size(); ++end) {
    if (end < text.size() && (!is_blank(end) || is_blank(end - 1) || !ends_sentence(text, begin, end)))
      continue;
    if (const std::string_view sentence = trim(text.substr(begin, end - begin)); !is_punctuation(sentence)) {
      const size_t first = sentence.data() - text.data();
      sentences.push_back({first, first + sentence.size()});
    }
    begin = end;
  }
  return sentences;
}

std::vector<std::string_view> split_on(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find_first_of(separators, begin), text.size());
    if (const std::string_view piece = trim(text.substr(begin, end - begin)); !piece.empty())
      pieces.push_back(piece);
  }
  return pieces;
}

}  // namespace polymath::lookup
