#pragma once

#include <atomic>
#include <vector>

#include "models/lm/references.hpp"
#include "pretrained/base_model.hpp"
#include "samples/lexicon.hpp"
#include "samples/sample.hpp"

namespace polymath::lm {

using Tokens = ChatFormat::Tokens;

/// What the network reads before an answer.
struct Prompt {
  Tokens tokens;
  References references;
  int64_t tokens_before = 0;  ///< in the dialogue's earlier windows
};

/// What it should then write.
struct Target {
  Tokens tokens;
  std::vector<bool> is_learned;
  int64_t rare_words = 0;
  int64_t unshown_values = 0;
};

/// Between peers, those of every other turn are one side's. Each side has a chat of its own, as the
/// assistant.
inline bool is_second_peer(const Context& context) {
  return context.turns.back().role == Role::kPeer && context.turn() % 2 == 0;
}

/// Writes a dialogue as a chat. A turn's prompt and target are the beginning of the next turn's prompt,
/// unless that opens a new window. So training can pass over a dialogue once, and still see what answering
/// sees.
class Prompter {
 public:
  /// The arguments must outlive it.
  Prompter(const BaseModel& base, const Config& config, const Lexicon& lexicon)
      : base_(base), config_(config), lexicon_(lexicon) {}

  Prompt prompt_for(const Context& context) const;
  Target target_for(const Response& response, const References& references) const;
  /// Before a lookup. It has no marks of roles, which would be a third of its tokens.
  Tokens lookup_prompt(std::string_view text) const;

 private:
  struct Window;

  Tokens message(std::string_view role, const Tokens& text) const;
  Tokens message_of(const Context& context, int32_t turn) const;
  Target target_for(Words words, const References& references) const;
  void open(Window& window, Facts& facts) const;
  Tokens latest_turns(const Context& context) const;
  References ask(Window& window, const Context& context) const;

  const BaseModel& base_;
  const Config& config_;
  const Lexicon& lexicon_;
  mutable std::atomic_flag has_warned_of_turn_, has_warned_of_knowledge_;
};

}  // namespace polymath::lm
