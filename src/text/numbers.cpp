#include "text/numbers.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <string>

#include "common/text.hpp"
#include "common/utf8.hpp"

namespace polymath {
namespace {

using Phrases = std::initializer_list<std::string_view>;

const Phrases kJoiners = {"-", "–", "—", "~", "～", "to", "到", "至"};
const Phrases kBeforeMost = {"under",        "below",   "less than", "fewer than", "lower than",
                             "cheaper than", "at most", "up to",     "within",     "max",
                             "maximum",      "<",       "<=",        "≤",          "低于",
                             "少于",         "小于",    "不到",      "最多"};
const Phrases kBeforeLeast = {
    "over", "above", "more than", "higher than", "greater than", "at least", "min",  "minimum",
    ">",    ">=",    "≥",         "高于",        "多于",         "大于",     "超过", "至少"};
const Phrases kAfterMost = {"or less",  "or fewer", "or lower", "or under",
                            "or below", "以下",     "以内",     "之内"};
const Phrases kAfterLeast = {"or more",  "or higher", "or better", "or over",
                             "or above", "and up",    "+",         "以上"};
const Phrases kNegations = {"no", "not", "nothing", "不", "不要", "不能", "别"};

constexpr double kEndless = std::numeric_limits<double>::infinity();
constexpr size_t kLongestUnit = 12;  // bytes

struct Number {
  double value;
  ByteRange bytes;  ///< with a currency sign before it
};

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_latin(char byte) { return byte >= 'a' && byte <= 'z'; }

size_t end_of_digits(std::string_view text, size_t offset) {
  while (offset < text.size() && is_digit(text[offset])) ++offset;
  return offset;
}

/// Reads the digits at `offset`, which moves past them. A comma before three digits parts thousands, and any
/// other is a decimal point.
std::optional<Number> read_number(std::string_view text, size_t& offset) {
  size_t begin = offset;
  offset = end_of_digits(text, begin);
  std::string digits(text.substr(begin, offset - begin));
  const bool is_code = digits.size() > 1 && digits.front() == '0';
  while (offset + 1 < text.size() && (text[offset] == '.' || text[offset] == ',') &&
         is_digit(text[offset + 1])) {
    const size_t end = end_of_digits(text, offset + 1);
    if (text[offset] == '.' || end - offset != 4) digits += '.';
    digits += text.substr(offset + 1, end - offset - 1);
    offset = end;
  }
  double value = 0;
  const auto [rest, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (is_code || error != std::errc() || rest != digits.data() + digits.size()) return std::nullopt;
  if (u_charType(character_before(text, begin)) == U_CURRENCY_SYMBOL) previous_character(text, begin);
  return Number{value, {begin, offset}};
}

std::vector<Number> numbers_in(std::string_view text) {
  std::vector<Number> numbers;
  for (size_t offset = 0; offset < text.size();) {
    if (!is_digit(text[offset])) {
      ++offset;
      continue;
    }
    const bool in_a_word = offset > 0 && is_latin(text[offset - 1]);
    if (const auto number = read_number(text, offset); number && !in_a_word) numbers.push_back(*number);
  }
  return numbers;
}

/// Takes one of the phrases off the end of `text`, unless it is only the end of a word.
bool take_from_end(std::string_view& text, Phrases phrases) {
  const std::string_view rest = text.substr(0, text.find_last_not_of(' ') + 1);
  for (const std::string_view phrase : phrases) {
    if (!rest.ends_with(phrase)) continue;
    const std::string_view before = rest.substr(0, rest.size() - phrase.size());
    if (is_latin(phrase.front()) && !before.empty() && is_latin(before.back())) continue;
    text = before;
    return true;
  }
  return false;
}

/// Nothing, or one short word such as "stars" or "元".
bool is_unit(std::string_view text) {
  text = trim(text);
  if (text.size() > kLongestUnit) return false;
  for (size_t offset = 0; offset < text.size();) {
    const int32_t character = next_character(text, offset);
    if (!u_isalpha(character) && character != '%' && u_charType(character) != U_CURRENCY_SYMBOL) return false;
  }
  return true;
}

/// The length of a unit and one of the phrases at the start of `text`, or zero.
size_t length_through(std::string_view text, Phrases phrases) {
  for (const std::string_view phrase : phrases) {
    const size_t at = text.substr(0, kLongestUnit + phrase.size() + 2).find(phrase);
    if (at == std::string_view::npos || !is_unit(text.substr(0, at))) continue;
    const size_t end = at + phrase.size();
    if (end == text.size() || !is_latin(phrase.back()) || !is_latin(text[end])) return end;
  }
  return 0;
}

bool are_ends(std::string_view text, const Number& low, const Number& high) {
  std::string_view before = text.substr(0, low.bytes.begin);
  std::string_view gap = text.substr(low.bytes.end, high.bytes.begin - low.bytes.end);
  const bool joined =
      take_from_end(gap, kJoiners) ||
      (take_from_end(gap, {"and", "和"}) &&
       (take_from_end(before, {"between"}) || length_through(text.substr(high.bytes.end), {"之间"}) > 0));
  return joined && is_unit(gap) && low.value <= high.value;
}

NumberRange range_around(std::string_view text, const Number& number) {
  std::string_view before = text.substr(0, number.bytes.begin);
  const std::string_view after = text.substr(number.bytes.end);
  const auto bound = [&](bool is_most, size_t length_after) {
    const ByteRange bytes{before.size(), number.bytes.end + length_after};
    return is_most ? NumberRange{-kEndless, number.value, bytes} : NumberRange{number.value, kEndless, bytes};
  };
  if (take_from_end(before, kBeforeMost)) return bound(!take_from_end(before, kNegations), 0);
  if (take_from_end(before, kBeforeLeast)) return bound(take_from_end(before, kNegations), 0);
  if (const size_t length = length_through(after, kAfterMost)) return bound(true, length);
  if (const size_t length = length_through(after, kAfterLeast)) return bound(false, length);
  return {number.value, number.value, number.bytes};
}

}  // namespace

std::optional<double> amount_in(std::string_view cell) {
  const bool negative = cell.starts_with('-');
  if (negative) cell.remove_prefix(1);
  size_t offset = std::ranges::find_if(cell, is_digit) - cell.begin();
  if (offset == cell.size()) return std::nullopt;
  const auto number = read_number(cell, offset);
  if (!number || number->bytes.begin > 0 || !is_unit(cell.substr(offset))) return std::nullopt;
  return negative ? -number->value : number->value;
}

std::vector<NumberRange> ranges_in(std::string_view text) {
  const std::vector<Number> numbers = numbers_in(text);
  std::vector<NumberRange> ranges;
  for (size_t index = 0; index < numbers.size(); ++index) {
    const Number& number = numbers[index];
    if (index + 1 < numbers.size() && are_ends(text, number, numbers[index + 1])) {
      const Number& high = numbers[++index];
      ranges.push_back({number.value, high.value, {number.bytes.begin, high.bytes.end}});
    } else {
      ranges.push_back(range_around(text, number));
    }
  }
  return ranges;
}

}  // namespace polymath
