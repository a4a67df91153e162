#include "lookup/quantity.hpp"

#include <charconv>

#include "common/text.hpp"
#include "lookup/words.hpp"
#include "text/amounts.hpp"

namespace polymath::lookup {
namespace {

/// Takes up to `most` digits off the text.
std::optional<int> take_digits(std::string_view& text, size_t least, size_t most) {
  unsigned number = 0;
  const std::string_view head = text.substr(0, most);
  const size_t length = std::from_chars(head.begin(), head.end(), number).ptr - head.begin();
  if (length < least) return std::nullopt;
  text.remove_prefix(length);
  return static_cast<int>(number);
}

bool take_mark(std::string_view& text, std::string_view marks) {
  const bool is_there = !text.empty() && marks.find(text.front()) != std::string_view::npos;
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

/// "19:15", "19:15:00", "7.15 pm" or "7pm".
std::optional<Quantity> parse_time(std::string_view text) {
  const auto hours = take_digits(text, 1, 2);
  const bool has_colon = text.starts_with(':');
  const auto minutes = take_mark(text, ":.") ? take_digits(text, 2, 2) : 0;
  if (take_mark(text, ":")) take_digits(text, 2, 2);
  if (!hours || !minutes || *hours > 24 || *minutes > 59 || (text.empty() && !has_colon)) return std::nullopt;
  if (text.empty()) return Quantity{Type::kTime, *hours * 60.0 + *minutes};
  const std::string half = key_of(text);
  const bool is_after_noon = half == "pm" || half == "p m";
  if (*hours > 12 || !(is_after_noon || half == "am" || half == "a m")) return std::nullopt;
  return Quantity{Type::kTime, (*hours % 12 + (is_after_noon ? 12 : 0)) * 60.0 + *minutes, half};
}

std::optional<Quantity> parse_date(std::string_view text) {
  const auto year = take_digits(text, 4, 4);
  const auto month = take_mark(text, "-/") ? take_digits(text, 2, 2) : std::nullopt;
  const auto day = take_mark(text, "-/") ? take_digits(text, 2, 2) : std::nullopt;
  if (!year || !month || !day || !text.empty()) return std::nullopt;
  return Quantity{Type::kDate, *year * 1e4 + *month * 1e2 + *day};
}

}  // namespace

std::optional<Quantity> parse_quantity(std::string_view text, const Language& language,
                                       bool has_decimal_commas) {
  if (!has_digit(text)) {
    const std::string_view digits = language.number(key_of(text));
    return has_digit(digits) ? parse_quantity(digits, language) : std::nullopt;
  }
  if (auto time = parse_time(text)) return time;
  if (auto date = parse_date(text)) return date;
  const std::optional<Amount> amount = parse_amount(text);
  if (!amount || amount->is_code) return std::nullopt;
  Quantity quantity{Type::kAmount, has_decimal_commas ? amount->comma_value() : amount->value(),
                    amount->unit};
  if (amount->has_currency()) {
    quantity.unit = trim(std::string(text.substr(0, amount->number.begin))
                             .append(slice(text, ByteRange{amount->number.end, amount->bytes.end})));
    std::erase(quantity.unit, '-');
    // A rent a week is not one a month.
    if (!amount->unit.empty()) quantity.unit += " " + amount->unit;
  }
  return quantity;
}

std::optional<double> in_unit(const Quantity& quantity, std::string_view unit, const Language& language) {
  if (quantity.type != Type::kAmount || quantity.unit.empty() || unit.empty() || quantity.unit == unit)
    return quantity.value;
  const Language::Unit *from = language.unit(quantity.unit), *to = language.unit(unit);
  if (from != nullptr && to != nullptr && from->dimension == to->dimension)
    return quantity.value * from->size / to->size;
  return language.singular(quantity.unit) == language.singular(unit) ? std::optional(quantity.value)
                                                                     : std::nullopt;
}

}  // namespace polymath::lookup
