#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace polymath::report {

/// Markup. It is made only from a literal pattern, whose arguments are escaped unless they are markup too, so
/// users' text cannot become an element by mistake.
class Html {
  static std::string safe(std::string_view text);
  static std::string_view safe(const Html& html) { return html.markup_; }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  static Number safe(Number number) {
    return number;
  }
  template <class... Args>
  using Pattern = fmt::format_string<decltype(safe(std::declval<const Args&>()))...>;

 public:
  Html() = default;
  template <class... Args>
  explicit Html(Pattern<Args...> pattern, const Args&... args)
      : markup_(fmt::format(pattern, safe(args)...)) {}

  template <class... Args>
  void add(Pattern<Args...> pattern, const Args&... args) {
    markup_ += fmt::format(pattern, safe(args)...);
  }
  void operator+=(const Html& more) { markup_ += more.markup_; }

  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

/// 1,234,567.
std::string with_commas(int64_t number);

}  // namespace polymath::report
