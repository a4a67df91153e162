#pragma once

#include <string>
#include <variant>
#include <vector>

#include "samples/context.hpp"
#include "samples/encoder.hpp"

namespace polymath {

/// A dialogue that is still going on. Each turn is encoded once, however many answers follow it. The encoding
/// and the tokenizer must outlive it.
class Conversation {
 public:
  Conversation(const Encoding& encoding, Tokenizer& tokenizer)
      : shared_(encoding.shared_store()), encoder_("", encoding, tokenizer) {}

  /// A turn of the assistant replaces the model's answer, if that came last.
  void add(Turn turn);
  /// It counts as the last turn's.
  void add(Knowledge knowledge);

  /// What the next turn is answered from. There must be a spoken turn.
  Context context(Retrievals retrievals = Retrievals::kLast);
  void add_answer(std::string text);

  /// The same talk, over other shared knowledge.
  std::unique_ptr<Conversation> encoded_again(const Encoding& encoding, Tokenizer& tokenizer) const;

  /// Those that are spoken.
  size_t turns() const { return turns_; }

  std::string id;

 private:
  bool ends_in_sample() const;
  void encode_pending();

  const KnowledgeStore* shared_;
  DialogueEncoder encoder_;
  std::vector<std::variant<Turn, Knowledge>> encoded_;
  std::vector<Turn> pending_;  ///< the last spoken turn, which may still change, and any after it
  size_t turns_ = 0;
  Role last_role_ = Role::kUser;
  bool ends_in_answer_ = false;
  bool has_spoken_ = false;  ///< among the encoded turns
};

}  // namespace polymath
