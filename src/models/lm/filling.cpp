#include "models/lm/filling.hpp"

#include <ranges>

#include "common/text.hpp"

namespace polymath::lm {
namespace {

std::string without_stray_bytes(std::string_view bytes) {
  std::string text;
  for (size_t stray = 0; stray != std::string_view::npos;
       bytes.remove_prefix(std::min(bytes.size(), stray + 1))) {
    stray = find_invalid_utf8(bytes);
    text += bytes.substr(0, stray);
  }
  return text;
}

/// The values of the knowledge that the other side has said, which an answer may echo without a reference.
std::map<std::string, Origin, std::less<>> echoes_in(const Context& context, const Facts& facts) {
  std::map<std::string, Origin, std::less<>> echoes;
  std::set<std::string_view> values;
  for (const Record& record : facts.groups | std::views::join) {
    for (const Record::Value& value : record.values) values.insert(value.text);
  }
  for (int32_t turn = 0; turn < count_of(context.turns); ++turn) {
    for (const Context::Token& token : context.tokens_of(context.turns[turn].text)) {
      const std::string_view word = context.spelling(token.word);
      if (values.contains(word) && facts.asked_words.contains(word))
        echoes[std::string(word)] = {Origin::kTurn, turn};
    }
  }
  return echoes;
}

}  // namespace

Words fill_references(std::string_view written, const References& references, const Context& context,
                      Tokenizer& tokenizer) {
  constexpr size_t kLongestEcho = 8;  // words
  const auto echoes = echoes_in(context, references.facts());
  Words words;
  // Returns the gap after it.
  const auto add_plain = [&](std::string_view bytes) {
    const std::string text = unescaped(without_stray_bytes(bytes));
    const std::vector<ByteRange> cuts = tokenizer.cut(text);
    size_t done = 0;
    for (size_t first = 0, last = 0; first < cuts.size(); first = last + 1) {
      const auto word = [&] { return slice(text, ByteRange{cuts[first].begin, cuts[last].end}); };
      for (last = std::min(cuts.size(), first + kLongestEcho) - 1; last > first && !echoes.contains(word());)
        --last;
      const auto echo = echoes.find(word());
      words.push_back({std::string(word()), echo != echoes.end() ? echo->second : Origin(),
                       text.substr(done, cuts[first].begin - done)});
      done = cuts[last].end;
    }
    return text.substr(done);
  };
  while (true) {
    const size_t open = written.find(kOpen), close = written.find(kClose, open);
    const std::string gap = add_plain(written.substr(0, open));
    if (close == std::string_view::npos) return words;
    Words fill = references.resolve(written.substr(open + 1, close - open - 1)).value_or(Words());
    for (OutputToken& word : fill) {
      // Where prose wraps its lines is chance.
      if (word.origin.kind == Origin::kPassage && word.gap.find('\n') != std::string::npos) word.gap = " ";
      if (&word == fill.data()) word.gap = gap;
      words.push_back(std::move(word));
    }
    written.remove_prefix(close + 1);
  }
}

}  // namespace polymath::lm
