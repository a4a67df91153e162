#include "inference/assistant.hpp"

#include <algorithm>
#include <utility>

#include "inference/lookup_answers.hpp"
#include "models/model.hpp"
#include "samples/conversation.hpp"
#include "samples/last_check.hpp"

namespace polymath {
namespace {

bool is_shared(Origin origin, const Context& context) {
  if (origin.kind == Origin::kCell) return context.rows[context.cells[origin.index].row].is_shared;
  if (origin.kind == Origin::kTriple) return context.triples[origin.index].is_shared;
  if (origin.kind == Origin::kField) return context.fields[origin.index].is_shared;
  return origin.kind == Origin::kPassage && context.passages[origin.index].is_shared;
}

/// Which lookups do not reach.
bool has_own_knowledge(const Context& context) {
  const auto is_own = [](const auto& item) { return !item.is_shared; };
  return std::ranges::any_of(context.rows, is_own) || std::ranges::any_of(context.triples, is_own) ||
         std::ranges::any_of(context.fields, is_own) || std::ranges::any_of(context.passages, is_own);
}

}  // namespace

std::vector<Hypothesis> Assistant::search_for(const Batch& batch) const {
  const at::NoGradGuard no_gradient;
  return search(*model_->start_decoding(batch), std::ssize(batch.contexts), settings_);
}

Answer Assistant::answer_of(const Context& context, Hypothesis hypothesis) const {
  Detokenized text = model_->detokenize(hypothesis.tokens, context);
  return {context, std::move(hypothesis.tokens), std::move(text),
          !hypothesis.stopped && !hypothesis.ids.empty()};
}

std::vector<Answer> Assistant::in_own_words(const Batch& batch, bool checks) const {
  std::vector<Answer> answers;
  for (Hypothesis& hypothesis : search_for(batch)) {
    const Context& context = batch.contexts[answers.size()];
    Answer answer = answer_of(context, std::move(hypothesis));
    answers.push_back(checks ? checked(answer, context) : std::move(answer));
  }
  return answers;
}

Answer Assistant::checked(const Answer& answer, const Context& context) const {
  const Lexicon& lexicon = *safeguards_.lexicon;
  if (const auto probe = Probe::of(answer, context, lexicon);
      probe && probe->is_taken_by(in_own_words(*model_->collate({probe->context}), /*checks=*/false).front()))
    return withhold(answer, context, Abstention::kEmptyCell, lexicon.tokenizer);
  return find_unsupported(answer, context, lexicon)
             ? withhold(answer, context, Abstention::kUnsupported, lexicon.tokenizer)
             : answer;
}

// A model that has had a log may also answer as that does, but never with shared knowledge alone.
std::vector<Answer> Assistant::look_up(std::span<const Context> contexts) const {
  std::vector<Answer> answers;
  std::vector<Context> others;
  std::vector<std::pair<size_t, bool>> places;
  for (auto& [answer, is_talk] : (*safeguards_.lookups)(contexts)) {
    const Context& context = contexts[answers.size()];
    if (safeguards_.lexicon->has_log && (is_talk || has_own_knowledge(context))) {
      others.push_back(context);
      places.emplace_back(answers.size(), is_talk);
    }
    answers.push_back(std::move(answer));
  }
  if (others.empty()) return answers;
  for (auto place = places.begin();
       Answer& answer : in_own_words(*model_->collate(std::move(others)), settings_.check != "never")) {
    const auto [index, is_talk] = *place++;
    const auto cites = [&](bool shared, const Context& context) {
      return std::ranges::any_of(answer.tokens, [&](const OutputToken& token) {
        return token.origin.kind > Origin::kTurn && is_shared(token.origin, context) == shared;
      });
    };
    if (!answer.reason && (cites(false, contexts[index]) || (is_talk && !cites(true, contexts[index]))))
      answers[index] = std::move(answer);
  }
  return answers;
}

std::vector<Answer> Assistant::answer(const Batch& batch) const {
  return safeguards_.lookups ? look_up(batch.contexts) : in_own_words(batch, safeguards_.checks);
}

std::vector<Answer> Assistant::answer(std::vector<Context> contexts) const {
  return safeguards_.lookups ? look_up(contexts) : answer(*model_->collate(std::move(contexts)));
}

Answer Assistant::reply(Conversation& conversation) const {
  std::vector<Context> contexts;
  contexts.push_back(conversation.context(model_->retrievals()));
  Answer reply = std::move(answer(std::move(contexts)).front());
  conversation.add_answer(reply.text);
  return reply;
}

Explanation Assistant::explain(const Sample& sample) const {
  if (safeguards_.lookups) return {.answer = look_up({&sample.context, 1}).front()};
  const at::NoGradGuard no_gradient;
  const auto batch = model_->collate({sample.context});
  const Hypothesis found = search_for(*batch).front();
  Explanation explanation{.answer = answer_of(sample.context, found), .heat_maps = model_->heat_maps(sample)};
  // Replayed, so that search need not keep the gates of every hypothesis.
  const auto decoder = model_->start_decoding(*batch);
  for (int64_t previous = decoder->special_tokens().start; const int64_t id : found.ids) {
    decoder->advance({0}, {std::exchange(previous, id)});
    const std::optional<Gates> gates = decoder->gates(0);
    if (!gates) break;
    explanation.gates.push_back(*gates);
  }
  return explanation;
}

}  // namespace polymath
