#include "models/history.hpp"

#include "common/text.hpp"
#include "text/amounts.hpp"

namespace polymath {
namespace {

constexpr int32_t kMostTurns = 64;
constexpr int32_t kMostTurnWords = 1024;  // the last ones

/// Spaces stand around the text, so that even a two-letter word has a run.
template <class Visit>
void for_each_run(std::string_view text, Visit visit) {
  uint32_t run = ' ';
  for (size_t index = 0; index <= text.size(); ++index) {
    run = run << 8U | static_cast<uint8_t>(index < text.size() ? text[index] : ' ');
    const bool at_edge = index == 2 || index == text.size();
    // Chinese sets no spaces, so an edge counts only beside an ASCII letter or digit.
    if (index >= 2 && (!at_edge || (run & 0x80808080U) == 0)) visit(run);
  }
}

}  // namespace

std::string normalized(std::string_view spelling) {
  std::string loose = fold_case(spelling);
  std::ranges::replace(loose, '_', ' ');
  return loose;
}

void Shingles::add(std::string_view text) {
  for_each_run(text, [&](uint32_t run) { runs_.insert(run); });
}

int32_t Shingles::overlap(std::string_view text) const {
  int32_t runs = 0;
  int32_t held = 0;
  for_each_run(text, [&](uint32_t run) {
    ++runs;
    held += runs_.contains(run) ? 1 : 0;
  });
  return runs == 0 ? 0 : (kAll * held + runs / 4) / runs;
}

History::History(const Context& context, const NameIndex& values)
    : mentions(values.size()), context_(context) {
  for (int32_t ago = std::min(count_of(context.turns), kMostTurns); ago > 0; --ago) read_turn(ago, values);
}

bool History::is_own(int32_t ago) const {
  return turn(ago).role == Role::kPeer ? ago % 2 == 0 : turn(ago).role == Role::kAssistant;
}

void History::read_turn(int32_t ago, const NameIndex& values) {
  Span tokens = turn(ago).text.tokens;
  tokens.begin = std::max(tokens.begin, tokens.end - kMostTurnWords);
  std::string text;
  std::vector<size_t> begins, ends;
  std::vector<Amount> stated;
  for (int32_t token = tokens.begin; token < tokens.end; ++token) {
    const std::string_view spelling = context_.spelling(context_.tokens[token].word);
    if (context_.tokens[token].gap != Context::kNoGap) text += ' ';
    begins.push_back(text.size());
    ends.push_back((text += spelling).size());
    if (const auto amount = amount_in(normalized(spelling))) stated.push_back({*amount, token});
  }
  text = normalized(text);

  all.add(text);
  if (ago == 1) last_turn.add(text);
  if (ago > 1 && ago <= 5 && !is_own(ago)) asked_earlier.add(text);
  if (ago <= 3 && !is_own(ago) && !stated.empty()) amounts = std::move(stated);

  for (int32_t first = 0, next = 1; first < tokens.size(); first = next++) {
    int32_t longest = -1;
    values.for_each_prefix(std::string_view(text).substr(begins[first]), [&](int32_t value, size_t length) {
      const auto end = std::ranges::lower_bound(ends, begins[first] + length);
      if (*end != begins[first] + length || end - ends.begin() + 1 < next) return;
      longest = value;
      next = static_cast<int32_t>(end - ends.begin()) + 1;
    });
    if (longest < 0) continue;
    named.push_back({{tokens.begin + first, tokens.begin + next}, longest});
    Mention& mention = mentions[longest];
    mention = {ago, tokens.begin + next - 1, is_own(ago) ? mention.asked_ago : ago};
  }
}

}  // namespace polymath
