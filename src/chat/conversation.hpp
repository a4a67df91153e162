#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/json.hpp"
#include "corpus/dialogue.hpp"

namespace polymath {

/// The dialogue of a chat, as lines of input build it. docs/knowledge.md lists what a line may be.
class Conversation {
 public:
  /// A turn that names no speaker is by `asker`: the user, or a peer for a model that was trained on peers.
  explicit Conversation(Speaker asker) : asker_(asker) {}

  /// Returns whether the line asks for an answer. One that is refused changes nothing.
  bool hear(std::string_view line, int64_t number);
  /// With an empty turn where the answer will stand.
  Dialogue awaiting_answer() const;
  void add_answer(std::string text);

  const Dialogue& dialogue() const { return dialogue_; }

 private:
  bool hear_json(const Json& json);
  bool add_turn(Turn turn);
  void start_anew();

  Speaker asker_;
  int64_t started_ = 1;
  Dialogue dialogue_{.id = "1"};
  bool answered_last_ = false;  ///< whether the last turn is the model's own
};

}  // namespace polymath
