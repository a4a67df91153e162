#include "inference/assistant.hpp"

#include <utility>

#include "models/model.hpp"
#include "samples/conversation.hpp"

namespace polymath {

std::vector<Hypothesis> Assistant::search_for(const Batch& batch) const {
  const at::NoGradGuard no_gradient;
  return search(*model_.start_decoding(batch), std::ssize(batch.contexts), settings_);
}

Answer Assistant::answer_of(const Context& context, Hypothesis hypothesis) const {
  Detokenized text = model_.detokenize(hypothesis.tokens, context);
  return {context, std::move(hypothesis.tokens), std::move(text),
          !hypothesis.stopped && !hypothesis.ids.empty()};
}

std::vector<Answer> Assistant::answer(const Batch& batch) const {
  std::vector<Answer> answers;
  for (Hypothesis& hypothesis : search_for(batch))
    answers.push_back(answer_of(batch.contexts[answers.size()], std::move(hypothesis)));
  return answers;
}

Answer Assistant::reply(Conversation& conversation) const {
  std::vector<Context> contexts;
  contexts.push_back(conversation.context(model_.retrievals()));
  Answer reply = std::move(answer(*model_.collate(std::move(contexts))).front());
  conversation.add_answer(reply.text);
  return reply;
}

Explanation Assistant::explain(const Sample& sample) const {
  const at::NoGradGuard no_gradient;
  const auto batch = model_.collate({sample.context});
  const Hypothesis found = search_for(*batch).front();
  Explanation explanation{.answer = answer_of(sample.context, found), .heat_maps = model_.heat_maps(sample)};
  // Replayed, so that search need not keep the gates of every hypothesis.
  const auto decoder = model_.start_decoding(*batch);
  for (int64_t previous = decoder->special_tokens().start; const int64_t id : found.ids) {
    decoder->advance({0}, {std::exchange(previous, id)});
    const std::optional<Gates> gates = decoder->gates(0);
    if (!gates) break;
    explanation.gates.push_back(*gates);
  }
  return explanation;
}

}  // namespace polymath
