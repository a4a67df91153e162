#include "samples/detokenizer.hpp"

namespace polymath {
namespace {

constexpr int32_t kTurnsSearched = 8;

/// The best match so far for the gap before a token of the answer.
struct GapMatch {
  size_t strength = 0;
  std::string_view gap;
  bool is_copied_value = false;
};

/// Weighs each run of two or more tokens that the answer shares with a text: by length, and above any length
/// if the answer cites that text.
void match_runs(std::span<const OutputToken> answer, const Context& context, const Context::Text& text,
                Origin origin, std::vector<GapMatch>& matches) {
  const auto tokens = context.tokens_of(text);
  const auto same = [&](size_t i, size_t j) {
    return i < answer.size() && j < tokens.size() && answer[i].text == context.spelling(tokens[j].word);
  };
  for (size_t i = 0; i < answer.size(); ++i) {
    for (size_t j = 0; j < tokens.size(); ++j) {
      if (i > 0 && j > 0 && same(i - 1, j - 1)) continue;
      size_t length = 0;
      while (same(i + length, j + length)) ++length;
      const bool cited = std::ranges::count(answer.subspan(i, length), origin, &OutputToken::origin) > 0;
      const size_t strength = length + (cited ? answer.size() : 0);
      for (size_t k = 1; k < length; ++k) {
        if (strength > matches[i + k].strength)
          matches[i + k] = {strength, context.spelling(tokens[j + k].gap),
                            cited && origin.kind == Origin::kField};
      }
    }
  }
}

void follow_context(std::span<const OutputToken> answer, const Context& context,
                    std::vector<std::string_view>& gaps) {
  std::vector<GapMatch> matches(answer.size());
  for (int32_t i = 0; i < count_of(context.fields); ++i)
    match_runs(answer, context, context.fields[i].text, {Origin::kField, i}, matches);
  for (int32_t i = 0; i < count_of(context.passages); ++i)
    match_runs(answer, context, context.passages[i].text, {Origin::kPassage, i}, matches);
  for (int32_t i = std::max(0, count_of(context.turns) - kTurnsSearched); i < count_of(context.turns); ++i)
    match_runs(answer, context, context.turns[i].text, {Origin::kTurn, i}, matches);
  for (size_t i = 1; i < answer.size(); ++i) {
    const auto [strength, gap, is_copied_value] = matches[i];
    // Where prose wraps its lines is chance, so it decides only whether there is a gap.
    if (strength > 0 && (gap.empty() || is_copied_value)) gaps[i] = gap;
    if (!gap.empty() && gaps[i].empty()) gaps[i] = " ";
  }
}

}  // namespace

Detokenized detokenize_words(std::span<const OutputToken> tokens, const Context& context,
                             const Lexicon& lexicon) {
  if (tokens.empty()) return {};
  std::vector<std::string_view> words;
  for (const OutputToken& token : tokens) words.emplace_back(token.text);
  std::vector<std::string_view> gaps = lexicon.spacing.gaps(words, lexicon.words, lexicon.tokenizer);
  if (!lexicon.spacing.is_frequent_response(words)) follow_context(tokens, context, gaps);
  Detokenized joined;
  for (size_t index = 0; index < words.size(); ++index) {
    const int32_t begin = count_of(joined.text += gaps[index]);
    joined.bytes.push_back({begin, count_of(joined.text += words[index])});
  }
  joined.text += gaps.back();
  return joined;
}

}  // namespace polymath
