#pragma once

#include <atomic>
#include <vector>

#include "models/lm/references.hpp"
#include "pretrained/base_model.hpp"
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

/// Writes a dialogue as a chat. A turn's prompt and target are the beginning of the next turn's prompt,
/// unless that opens a new window. So training can pass over a dialogue once, and still see what answering
/// sees.
class Prompter {
 public:
  /// The arguments must outlive it.
  Prompter(const BaseModel& base, const Config& config, const Vocabulary& vocabulary)
      : base_(base), config_(config), vocabulary_(vocabulary) {}

  Prompt prompt_for(const Context& context) const;
  Target target_for(const Response& response, const References& references) const;

 private:
  struct Window;

  Tokens message(std::string_view role, const Tokens& text) const;
  Tokens message_of(const Context& context, int32_t turn) const;
  Target target_for(Words words, const References& references) const;
  void open(Window& window, const Context& context, Facts& facts) const;
  References ask(Window& window, const Context& context) const;

  const BaseModel& base_;
  const Config& config_;
  const Vocabulary& vocabulary_;
  mutable std::atomic_flag has_warned_;
};

}  // namespace polymath::lm
