#include "text/spacing.hpp"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <ranges>

#include "common/hash.hpp"
#include "common/span.hpp"
#include "common/utf8.hpp"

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

/// What a rule looks at in the two words before a gap and the two after it: the word, its kind of character,
/// or nothing. Later patterns win.
constexpr auto kPatterns =
    std::to_array<std::string_view>({"-kk-", "-kkk", "kkkk", "-kw-", "-wk-", "-ww-", "-kww", "wwk-", "wwww"});
constexpr int64_t kLeastGain = 2;            // in dialogues; a rule that mends one is noise
constexpr size_t kLongestResponse = 16'384;  // bytes
constexpr char kSeparator = '\xff';          // never in UTF-8

int32_t kind_of(int32_t character) {
  if (u_isdigit(character)) return kDigit;
  if (is_unspaced_script(character)) return kIdeograph;
  if (u_ispunct(character) || u_charType(character) == U_CURRENCY_SYMBOL) return character;
  return u_isalpha(character) || u_getCombiningClass(character) != 0 || character == '<' || character == '>'
             ? kLetter
             : kSymbol;
}

/// For each gap, with kAny beyond the ends.
std::vector<std::pair<int32_t, int32_t>> meetings_in(WordViews words) {
  std::vector<std::pair<int32_t, int32_t>> meetings(words.size() + 1, {kAny, kAny});
  bool quoting = false;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    if (word == "\"") quoting = !quoting;
    const bool closes = word == "\"" && !quoting;
    meetings[index].second = closes ? kClosingQuote : kind_of(character_at(word, 0));
    meetings[index + 1].first = closes ? kClosingQuote : kind_of(character_before(word, word.size()));
  }
  return meetings;
}

/// For each gap, the key of its rule under each pattern.
std::vector<std::array<uint64_t, kPatterns.size()>> rule_keys(WordViews words, const Vocabulary& vocabulary) {
  const auto meetings = meetings_in(words);
  std::vector<int32_t> ids;
  for (const std::string_view word : words) ids.push_back(vocabulary.id(word));
  std::vector<std::array<uint64_t, kPatterns.size()>> keys(meetings.size());
  for (int64_t gap = 0; gap < std::ssize(keys); ++gap) {
    for (size_t pattern = 0; pattern < kPatterns.size(); ++pattern) {
      uint64_t& key = keys[gap][pattern] = mix(0, kPatterns[pattern]);
      for (int64_t word = gap - 2; const char part : kPatterns[pattern]) {
        const bool is_inside = part != '-' && word >= 0 && word < std::ssize(words);
        key = mix(key, !is_inside ? kAny : word < gap ? meetings[word + 1].first : meetings[word].second);
        if (is_inside && part == 'w') key = mix(key, ids[word]);
        ++word;
      }
    }
  }
  return keys;
}

/// With a gap's number, it keys a rule for that response alone.
uint64_t hash_of(WordViews words) {
  uint64_t hash = 0;
  for (const std::string_view word : words) hash = mix(hash, word);
  return hash;
}

/// A distinct training response, with the gaps that the rules so far give it.
struct TrainingResponse {
  std::vector<std::string_view> words, gaps, predicted;
  std::vector<std::array<uint64_t, kPatterns.size()>> keys;
  int64_t dialogues = 0;
};

/// Adds a rule wherever the commonest gap under a key is right more often than the predictions are.
void learn_rules(size_t pattern, std::vector<TrainingResponse>& responses,
                 std::map<uint64_t, std::string>& rules) {
  boost::unordered_flat_map<uint64_t, int64_t> right;
  boost::unordered_flat_map<std::pair<uint64_t, std::string_view>, int64_t> seen;
  for (const auto& [words, gaps, predicted, keys, dialogues] : responses) {
    for (size_t gap = 0; gap < gaps.size(); ++gap) {
      right[keys[gap][pattern]] += predicted[gap] == gaps[gap] ? dialogues : 0;
      seen[{keys[gap][pattern], gaps[gap]}] += dialogues;
    }
  }
  std::map<uint64_t, std::pair<int64_t, std::string_view>> best;
  for (const auto& [rule, count] : seen) {
    if (count >= right[rule.first] + kLeastGain)
      best[rule.first] = std::max(best[rule.first], {count, rule.second});
  }
  for (const auto& [key, rule] : best) rules[key] = rule.second;
  for (TrainingResponse& response : responses) {
    for (size_t gap = 0; gap < response.gaps.size(); ++gap) {
      if (const auto rule = best.find(response.keys[gap][pattern]); rule != best.end())
        response.predicted[gap] = rule->second.second;
    }
  }
}

}  // namespace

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

std::vector<std::string_view> Spacing::gaps(WordViews words, const Vocabulary& vocabulary,
                                            TokenizerKind tokenizer) const {
  const std::vector<Meeting> meetings = meetings_in(words);
  std::vector<std::string_view> gaps(meetings.size());
  for (size_t gap = 1; gap < words.size(); ++gap) {
    if (tokenizer == TokenizerKind::kWhitespace || is_spaced(meetings[gap])) gaps[gap] = " ";
  }
  if (rules_.empty()) return gaps;
  const auto keys = rule_keys(words, vocabulary);
  const uint64_t whole = hash_of(words);
  for (size_t gap = 0; gap < gaps.size(); ++gap) {
    const auto apply = [&](uint64_t key) {
      if (const auto rule = rules_.find(key); rule != rules_.end()) gaps[gap] = rule->second;
    };
    std::ranges::for_each(keys[gap], apply);
    apply(mix(whole, gap));
  }
  return gaps;
}

bool Spacing::is_frequent_response(WordViews words) const { return rules_.contains(mix(hash_of(words), 0)); }

void Spacing::add_to(JsonObject& lexicon) const {
  std::vector<std::vector<int64_t>> votes;
  votes.reserve(votes_.size());
  for (const auto& [meeting, count] : votes_) votes.push_back({meeting.first, meeting.second, count});
  JsonObject rules;
  for (const auto& [key, gap] : rules_) rules.add(fmt::format("{:016x}", key), gap);
  lexicon.add("spacing", votes).add("spacing_rules", rules);
}

Spacing Spacing::from_json(const Json& lexicon) {
  Spacing spacing;
  for (const Json& row : lexicon.at("spacing").items()) {
    const std::vector<Json> numbers = row.items();
    spacing.votes_[{numbers.at(0).integer(), numbers.at(1).integer()}] = numbers.at(2).integer();
  }
  if (const auto rules = lexicon.find("spacing_rules")) {
    for (const Json& rule : rules->members())
      spacing.rules_[std::stoull(rule.key(), nullptr, 16)] = rule.string();
  }
  return spacing;
}

void SpacingLearner::add(std::string_view response, WordViews words, int64_t dialogue) {
  const auto meetings = meetings_in(words);
  // Ties among the commonest go by spelling; a leading hash makes that a random draw.
  std::string record = fmt::format("{:04x}", hash_of(words) & 0xffffU);
  const char* end = response.data();
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string_view gap(std::exchange(end, words[index].end()), words[index].begin());
    record.append(1, kSeparator).append(gap).append(1, kSeparator).append(words[index]);
    if (index == 0 || tokenizer_ != TokenizerKind::kIcu) continue;
    const auto [left, right] = meetings[index];
    for (const Spacing::Meeting& meeting : {meetings[index], {left, kAny}, {kAny, right}, {kAny, kAny}})
      spacing_.votes_[meeting] += gap.empty() ? -1 : 1;
  }
  record.append(1, kSeparator).append(end, response.end());
  if (!words.empty() && response.size() <= kLongestResponse) responses_.add(record, dialogue);
}

Spacing SpacingLearner::finish(const Vocabulary& vocabulary, int64_t min_dialogues) {
  const std::vector<WordCounter::Counted> records = responses_.commonest(kMostResponses, 1);
  std::vector<TrainingResponse> responses;
  for (const auto& [record, uses, dialogues] : records) {
    TrainingResponse& response = responses.emplace_back(TrainingResponse{.dialogues = dialogues});
    for (const auto part : std::views::split(std::string_view(record), kSeparator) | std::views::drop(1))
      (response.gaps.size() > response.words.size() ? response.words : response.gaps)
          .emplace_back(part.begin(), part.end());
    response.predicted = spacing_.gaps(response.words, vocabulary, tokenizer_);
    response.keys = rule_keys(response.words, vocabulary);
  }
  for (size_t pattern = 0; pattern < kPatterns.size(); ++pattern)
    learn_rules(pattern, responses, spacing_.rules_);

  for (const auto& [words, gaps, predicted, keys, dialogues] : responses) {
    if (dialogues < min_dialogues || spacing_.is_frequent_response(words)) continue;
    // The first gap's rule is always there, to mark the response as frequent.
    for (size_t gap = 0; gap < gaps.size(); ++gap) {
      if (gap == 0 || predicted[gap] != gaps[gap]) spacing_.rules_[mix(hash_of(words), gap)] = gaps[gap];
    }
  }
  return std::move(spacing_);
}

}  // namespace polymath
