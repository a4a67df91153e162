#include "report/html.hpp"

#include "common/text.hpp"

namespace polymath::report {

std::string Html::safe(std::string_view text) {
  std::string escaped;
  for (const char byte : printable(text)) {
    if (std::string_view("&<>\"'").find(byte) == std::string_view::npos) {
      escaped += byte;
    } else {
      escaped += fmt::format("&#{};", int{byte});
    }
  }
  return escaped;
}

std::string with_commas(int64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

}  // namespace polymath::report
