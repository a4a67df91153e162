#include "inference/lookup_answers.hpp"

#include <algorithm>
#include <map>

#include "models/lm/lookup_search.hpp"

namespace polymath {
namespace {

/// Less likely lookups are not written out.
constexpr double kLeastProbability = 0.02;

lookup::Question question_of(const Context& context, const lookup::Catalogue& catalogue) {
  std::vector<lookup::Question::Utterance> turns;
  for (int32_t ago = std::min<int32_t>(count_of(context.turns), lookup::Question::kTurns); ago > 0; --ago) {
    const auto& [role, text] = context.turns[context.turns.size() - ago];
    turns.push_back(
        {role == Role::kPeer ? ago % 2 == 1 : role == Role::kUser, context.spelling(text.written)});
  }
  return {catalogue, turns};
}

/// A reply, with the probability of all the lookups that come to it.
struct Outcome {
  lookup::Reply reply;
  std::string lookup;
  double confidence = 0;
};

/// Two replies that state the same facts are one, in whatever order or words.
std::vector<std::string> facts_of(const lookup::Reply& reply, const std::string& lookup) {
  std::vector<std::string> facts;
  for (const auto& [text, item, is_computed] : reply.wording.pieces) {
    if (item || is_computed) facts.push_back(text);
  }
  // Whatever a lacking column is called, it is lacking.
  if (reply.abstention() == Abstention::kNoSuchColumn) return {};
  if (facts.empty()) facts = {lookup == "talk" ? lookup : reply.wording.text()};
  if (reply.abstention()) facts.emplace_back();
  sort_distinct(facts);
  return facts;
}

/// Cells without a yes or no bear out the same cells with one, but a yes does not bear out a no.
bool bears_out(const Outcome& witness, const Outcome& claim) {
  return facts_of(witness.reply, witness.lookup) == facts_of(claim.reply, claim.lookup) &&
         (witness.reply.verdicts.empty() || claim.reply.verdicts.empty() ||
          witness.reply.verdicts == claim.reply.verdicts);
}

}  // namespace

std::vector<LookupAnswers::Result> LookupAnswers::operator()(std::span<const Context> contexts) const {
  std::vector<lookup::Question> questions;
  std::vector<lm::LookupRequest> requests;
  for (const Context& context : contexts) {
    const lookup::Question& question = questions.emplace_back(question_of(context, desk->catalogue));
    requests.push_back(
        {question.prompt(), [words = question.wordlist()](std::string_view text, bool is_whole) {
           return is_whole ? parse_lookup(text, words).has_value() : begins_lookup(text, words);
         }});
  }
  Tokenizer words(tokenizer);
  std::vector<Result> results;
  for (const auto& lookups : lm::write_lookups(model, requests, kLeastProbability)) {
    const lookup::Question& question = questions[results.size()];
    // Several of a question's lookups may end in the same reading, which is the slow part.
    std::map<std::pair<std::string, std::vector<int32_t>>, std::vector<int32_t>> readings;
    const lookup::Reader read_once = [&](std::string_view asked, std::span<const int32_t> among) {
      const auto [known, is_new] = readings.try_emplace({std::string(asked), {among.begin(), among.end()}});
      return is_new ? known->second = reader(asked, among) : known->second;
    };
    std::vector<Outcome> outcomes;
    outcomes.reserve(lookups.size());
    for (const auto& [text, probability] : lookups) {
      outcomes.push_back({desk->run(lookup::lookup_of(text), question, read_once), text, probability});
    }
    Outcome best;
    for (const Outcome& outcome : outcomes) {
      double confidence = 0;
      for (const Outcome& other : outcomes) confidence += bears_out(other, outcome) ? other.confidence : 0;
      if (confidence > best.confidence) best = {outcome.reply, outcome.lookup, confidence};
    }
    // "There is no such thing" is a claim too, but "I have no information" holds whatever was meant.
    if (best.confidence < least_confidence && best.reply.abstention() != Abstention::kOffTopic)
      best.reply = desk->run({{lookup::Verb::kPass}}, question);
    Answer answer = best.reply.to_answer(contexts[results.size()], *desk->store, best.lookup, words);
    answer.confidence = best.confidence;
    results.push_back({std::move(answer), best.lookup == "talk"});
  }
  return results;
}

}  // namespace polymath
