#include "corpus/spacing.hpp"

#include <unicode/uchar.h>

#include <algorithm>

#include "common/utf8.hpp"
#include "corpus/tokenizer.hpp"

namespace polymath {
namespace {

// A kind of character is one of these, or a punctuation mark itself.
enum Kind : int32_t {
  kLetter = -1,
  kDigit = -2,
  kIdeograph = -3,
  kSymbol = -4,
  kClosingQuote = -5,
  kAny = -6
};

constexpr int32_t kTurnsSearched = 8;

int32_t kind_of(int32_t character) {
  if (u_isdigit(character)) return kDigit;
  if (is_unspaced_script(character)) return kIdeograph;
  if (u_ispunct(character) || u_charType(character) == U_CURRENCY_SYMBOL) return character;
  return u_isalpha(character) || u_getCombiningClass(character) != 0 || character == '<' || character == '>'
             ? kLetter
             : kSymbol;
}

/// Tells the kinds that meet before each word of a text.
class Meetings {
 public:
  std::pair<int32_t, int32_t> before(std::string_view word) {
    if (word == "\"") quoting_ = !quoting_;
    const bool closes = word == "\"" && !quoting_;
    const int32_t first = closes ? kClosingQuote : kind_of(character_at(word, 0));
    return {std::exchange(last_, closes ? kClosingQuote : kind_of(character_before(word, word.size()))),
            first};
  }

 private:
  int32_t last_ = kAny;
  bool quoting_ = false;
};

/// The best evidence so far for the gap before a word of the answer.
struct Evidence {
  int32_t strength = 0;
  bool spaced = false;
};

/// Weighs each run of two or more words that the answer shares with a passage: by length, and above any
/// length if the answer cites this passage.
void weigh_shared_runs(std::span<const Said> answer, const EncodedDialogue& dialogue, Span passage,
                       Origin origin, std::vector<Evidence>& gaps) {
  const auto tokens = slice(dialogue.tokens, passage);
  const auto same = [&](size_t i, size_t j) {
    return i < answer.size() && j < tokens.size() && answer[i].text == dialogue.spelling(tokens[j].word);
  };
  for (size_t i = 0; i < answer.size(); ++i) {
    for (size_t j = 0; j < tokens.size(); ++j) {
      if (i > 0 && j > 0 && same(i - 1, j - 1)) continue;
      size_t length = 0;
      while (same(i + length, j + length)) ++length;
      const bool cited = std::ranges::count(answer.subspan(i, length), origin, &Said::origin) > 0;
      const auto strength = static_cast<int32_t>(length + (cited ? answer.size() : 0));
      for (size_t k = 1; k < length; ++k) {
        if (strength > gaps[i + k].strength) gaps[i + k] = {strength, tokens[j + k].spaced != 0};
      }
    }
  }
}

}  // namespace

void Spacing::observe(const EncodedDialogue& dialogue) {
  for (const auto& sample : dialogue.samples) {
    Meetings meetings;
    for (const auto& token : slice(dialogue.tokens, dialogue.turns[sample.turn].tokens)) {
      const auto [left, right] = meetings.before(dialogue.spelling(token.word));
      if (left == kAny) continue;
      for (const Meeting& meeting :
           {Meeting{left, right}, Meeting{left, kAny}, Meeting{kAny, right}, Meeting{kAny, kAny}}) {
        votes_[meeting] += token.spaced != 0 ? 1 : -1;
      }
    }
  }
}

bool Spacing::is_spaced(Meeting meeting) const {
  if (const auto seen = votes_.find(meeting); seen != votes_.end()) return seen->second > 0;
  const auto is_word = [](int32_t kind) { return kind == kLetter || kind == kDigit; };
  if (is_word(meeting.first) && is_word(meeting.second)) return true;
  const auto side_is_spaced = [&](Meeting side) {
    const auto seen = votes_.find(votes_.contains(side) ? side : Meeting{kAny, kAny});
    return seen != votes_.end() && seen->second > 0;
  };
  // A letter follows the lead of the mark beside it.
  return (is_word(meeting.first) || side_is_spaced({meeting.first, kAny})) &&
         (is_word(meeting.second) || side_is_spaced({kAny, meeting.second}));
}

std::string Spacing::join(std::span<const Said> answer, const Sample& sample) const {
  const EncodedDialogue& dialogue = *sample.dialogue;
  std::vector<Evidence> gaps(answer.size());
  for (int32_t i = sample.view.fields.begin; i < sample.view.fields.end; ++i) {
    weigh_shared_runs(answer, dialogue, dialogue.fields[i].tokens, {Origin::kField, i}, gaps);
  }
  for (int32_t i = sample.view.text.begin; i < sample.view.text.end; ++i) {
    weigh_shared_runs(answer, dialogue, dialogue.texts[i].tokens, {Origin::kText, i}, gaps);
  }
  for (int32_t i = std::max(0, sample.view.turn - kTurnsSearched); i < sample.view.turn; ++i) {
    weigh_shared_runs(answer, dialogue, dialogue.turns[i].tokens, {Origin::kTurn, i}, gaps);
  }

  std::string text;
  Meetings meetings;
  for (size_t i = 0; i < answer.size(); ++i) {
    const Meeting meeting = meetings.before(answer[i].text);
    if (i > 0 && (gaps[i].strength > 0 ? gaps[i].spaced : is_spaced(meeting))) text += ' ';
    text += answer[i].text;
  }
  return text;
}

std::string Spacing::to_json() const {
  std::vector<std::vector<int64_t>> rows;
  rows.reserve(votes_.size());
  for (const auto& [meeting, votes] : votes_) rows.push_back({meeting.first, meeting.second, votes});
  return polymath::to_json(rows);
}

Spacing Spacing::from_json(const Json& json) {
  Spacing spacing;
  for (const Json& row : json.items()) {
    const std::vector<Json> numbers = row.items();
    spacing.votes_[{numbers.at(0).integer(), numbers.at(1).integer()}] = numbers.at(2).integer();
  }
  return spacing;
}

}  // namespace polymath
