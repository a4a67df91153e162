#include "samples/conversation.hpp"

#include "dialogue/jsonl.hpp"
#include "samples/sample.hpp"

namespace polymath {

void Conversation::add(Turn turn) {
  if (!is_spoken(turn.role)) {
    pending_.push_back(std::move(turn));
    if (!is_spoken(pending_.front().role)) encode_pending();
    return;
  }
  if (std::exchange(ends_in_answer_, false) && turn.role == Role::kAssistant) {
    append(turn.knowledge, std::move(pending_.front().knowledge));
    pending_.erase(pending_.begin());
    --turns_;
  }
  encode_pending();
  last_role_ = pending_.emplace_back(std::move(turn)).role;
  ++turns_;
}

void Conversation::add(Knowledge knowledge) {
  if (pending_.empty()) {
    encoder_.add_knowledge(knowledge);
    encoded_.emplace_back(std::move(knowledge));
  } else {
    append(pending_.front().knowledge, std::move(knowledge));
  }
}

Context Conversation::context(Retrievals retrievals) {
  encode_pending();
  encoder_.add_sample();
  Context context =
      context_of(encoder_.dialogue(), count_of(encoder_.dialogue().retrievals) - 1, shared_, retrievals);
  context.dialogue_id = id;
  return context;
}

void Conversation::add_answer(std::string text) {
  add(Turn{last_role_ == Role::kPeer ? Role::kPeer : Role::kAssistant, std::move(text)});
  ends_in_answer_ = true;
}

std::unique_ptr<Conversation> Conversation::encoded_again(const Encoding& encoding,
                                                          Tokenizer& tokenizer) const {
  auto again = std::make_unique<Conversation>(encoding, tokenizer);
  again->id = id;
  for (const auto& part : encoded_) {
    std::visit([&](const auto& each) { again->add(each); }, part);
    again->encode_pending();
  }
  for (const Turn& turn : pending_) again->add(turn);
  again->ends_in_answer_ = ends_in_answer_;
  return again;
}

bool Conversation::ends_in_sample() const {
  const EncodedDialogue& dialogue = encoder_.dialogue();
  return !dialogue.retrievals.empty() && dialogue.retrievals.back().turn == count_of(dialogue.turns);
}

void Conversation::encode_pending() {
  for (Turn& turn : std::exchange(pending_, {})) {
    // As in a pack, each answer has what was retrieved for it, whoever gave it.
    const bool is_answer = turn.role == Role::kAssistant || turn.role == Role::kPeer;
    if (is_answer && has_spoken_ && !ends_in_sample()) encoder_.add_sample();
    has_spoken_ = has_spoken_ || is_spoken(turn.role);
    encoder_.add_turn(turn);
    encoded_.emplace_back(std::move(turn));
  }
  ends_in_answer_ = false;
}

}  // namespace polymath
