#include "samples/prompt.hpp"

#include <algorithm>

#include "common/hash.hpp"
#include "knowledge/message_knowledge.hpp"
#include "samples/evidence.hpp"
#include "text/values.hpp"

namespace polymath {

void UsualPrompt::add(const EncodedDialogue& dialogue) {
  ++dialogues_;
  if (dialogue.turns.empty() || dialogue.turns.front().role != Role::kSystem) return;
  const std::string_view prompt = dialogue.strings[dialogue.turns.front().text];
  if (++counts_[mix(0, prompt)] <= most_) return;
  ++most_;
  commonest_ = prompt;
}

std::string UsualPrompt::text(int64_t least_dialogues) const {
  return most_ >= least_dialogues && 4 * most_ > 3 * dialogues_ ? commonest_ : "";
}

void drop_prompt(Sample& sample, uint64_t key) {
  Context& context = sample.context;
  if (context.passages.empty() || Random(key).below(4) != 0) return;
  std::vector<std::string_view> words;
  std::ranges::transform(sample.response.tokens, std::back_inserter(words), &Response::Token::text);
  const auto claims = claims_in(sample.response.text, words, [](size_t /*index*/) { return false; });
  const std::string title = title_of_message(0);
  const auto drop_from = [&](Context& own) {
    std::erase_if(own.passages, [&](const Context::Passage& passage) {
      if (own.spelling(passage.title) != title) return false;
      const Statement prompt(own.spelling(passage.text.written));
      return std::ranges::none_of(claims, [&](std::string_view claim) { return prompt.holds(claim); });
    });
  };
  drop_from(context);
  std::ranges::for_each(context.earlier, drop_from);
}

}  // namespace polymath
