#include "text/word_vectors.hpp"

#include <charconv>
#include <cmath>

#include "common/errors.hpp"
#include "common/lines.hpp"
#include "common/text.hpp"

namespace polymath {
namespace {

template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

void read_word_vectors(const Path& path, const std::function<bool(std::string_view)>& wanted,
                       const std::function<void(std::string_view, std::span<const float>)>& take) {
  LineReader reader(path);
  std::optional<size_t> promised;
  size_t width = 0;
  size_t count = 0;
  std::vector<float> vector;
  while (const auto line = reader.next()) {
    const std::vector<std::string_view> fields = split_on_blanks(*line);
    if (width == 0) {
      if (fields.size() == 2 && parse<size_t>(fields[1])) promised = parse<size_t>(fields[0]);
      width = promised ? parse<size_t>(fields[1]).value_or(0) : fields.size() - 1;
      if (width == 0) refuse("{}: expected a word and its numbers, parted by spaces", reader.place());
      if (promised) continue;
    }
    // Some published files have a space inside a few of their words.
    if (fields.size() <= width ||
        (fields.size() > width + 1 && parse<double>(fields[fields.size() - width - 1]))) {
      refuse("{}: expected a word and {} numbers, but there are {}", reader.place(), width,
             fields.size() - 1);
    }
    ++count;
    const std::string_view word(fields.front().begin(), fields[fields.size() - width - 1].end());
    if (!wanted(word)) continue;
    vector.clear();
    for (const std::string_view field : std::span(fields).last(width)) {
      vector.push_back(static_cast<float>(parse<double>(field).value_or(NAN)));
      if (!std::isfinite(vector.back()))
        refuse("{}: {} is not a finite number", reader.place(), quote(field));
    }
    take(word, vector);
  }
  if (count == 0) refuse("{}: holds no word vectors", path.string());
  if (count < promised.value_or(0)) {
    refuse("{}: is cut short: it has {} of the {} words that its first line promises", path.string(), count,
           promised.value_or(0));
  }
}

}  // namespace polymath
