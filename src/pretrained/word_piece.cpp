#include "pretrained/word_piece.hpp"

#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "common/utf8.hpp"

namespace polymath {
namespace {

bool stands_alone(int32_t character) {
  const bool is_ascii_mark = character < 0x80 && !u_isalnum(character);
  const bool is_han =
      (character >= 0x3400 && character <= 0x4dbf) || (character >= 0x4e00 && character <= 0x9fff) ||
      (character >= 0xf900 && character <= 0xfaff) || (character >= 0x20000 && character <= 0x2fa1f);
  return is_ascii_mark || is_han || u_ispunct(character);
}

}  // namespace

WordPiece::WordPiece(const Json& tokenizer) {
  const Json model = tokenizer.at("model"), normalizer = tokenizer.at("normalizer");
  if (!model.find("max_input_chars_per_word") || normalizer.at("type").string() != "BertNormalizer")
    model.refuse("is not BERT's WordPiece, which is the only one supported");
  lowers_case_ = normalizer.at("lowercase").boolean();
  const auto strips = normalizer.find("strip_accents");
  strips_accents_ = strips ? strips->boolean() : lowers_case_;
  const Json vocabulary = model.at("vocab");
  for (const Json& piece : vocabulary.members()) {
    if (piece.integer() < 0) piece.refuse("must not be negative");
    size_ = std::max(size_, (ids_[piece.key()] = piece.integer()) + 1);
  }
  opening_ = vocabulary.at("[CLS]").integer();
  separator_ = vocabulary.at("[SEP]").integer();
  unknown_ = vocabulary.at("[UNK]").integer();
}

void WordPiece::add_word(const std::string& word, std::vector<int64_t>& ids) const {
  constexpr int64_t kMostCharacters = 100;
  const size_t before = ids.size();
  bool is_known =
      std::ranges::count_if(word, [](char byte) { return !U8_IS_TRAIL(byte); }) <= kMostCharacters;
  for (size_t begin = 0, end = word.size(); is_known && begin < word.size();) {
    if (const auto piece = ids_.find((begin > 0 ? "##" : "") + word.substr(begin, end - begin));
        piece != ids_.end()) {
      ids.push_back(piece->second);
      begin = std::exchange(end, word.size());
    } else {
      is_known = --end > begin;
    }
  }
  if (is_known) return;
  ids.resize(before);
  ids.push_back(unknown_);
}

std::vector<int64_t> WordPiece::encode(std::string_view text) const {
  icu::UnicodeString letters = icu::UnicodeString::fromUTF8(text);
  UErrorCode status = U_ZERO_ERROR;
  if (strips_accents_) letters = icu::Normalizer2::getNFDInstance(status)->normalize(letters, status);
  std::vector<int64_t> ids;
  std::string word;
  for (int32_t offset = 0; offset < letters.length(); offset = letters.moveIndex32(offset, 1)) {
    const int32_t character = letters.char32At(offset);
    const uint32_t category = U_GET_GC_MASK(character);
    const bool is_blank =
        is_among(character, U"\t\n\r") || (u_isUWhiteSpace(character) && (category & U_GC_C_MASK) == 0);
    const uint32_t dropped =
        U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK | (strips_accents_ ? U_GC_MN_MASK : 0);
    if (!is_blank && (character == 0xfffd || (category & dropped) != 0)) continue;
    if (is_blank || stands_alone(character)) add_word(std::exchange(word, ""), ids);
    if (is_blank) continue;
    append_character(word, lowers_case_ ? u_tolower(character) : character);
    if (stands_alone(character)) add_word(std::exchange(word, ""), ids);
  }
  add_word(word, ids);
  return ids;
}

}  // namespace polymath
