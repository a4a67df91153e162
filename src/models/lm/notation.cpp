#include "models/lm/notation.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

#include "common/text.hpp"

namespace polymath::lm {

std::string escaped(std::string_view text, const Bpe& tokenizer) {
  std::string safe = tokenizer.normalize(text);
  boost::replace_all(safe, "{", "｛");
  boost::replace_all(safe, "}", "｝");
  return safe;
}

std::string unescaped(std::string text) {
  boost::replace_all(text, "｛", "{");
  boost::replace_all(text, "｝", "}");
  return text;
}

std::string escaped_value(std::string_view text, const Bpe& tokenizer) {
  std::string safe = escaped(printable(text), tokenizer);
  std::ranges::replace(safe, '|', '/');
  if (safe.find_first_not_of('_') != std::string::npos) std::ranges::replace(safe, '_', ' ');
  return safe;
}

}  // namespace polymath::lm
