#pragma once

#include <memory>
#include <string_view>

#include "knowledge/store_builder.hpp"
#include "retrieval/retriever.hpp"
#include "samples/encoded_dialogue.hpp"

namespace polymath {

/// All that decides how a dialogue becomes samples.
struct Encoding {
  TokenizerKind tokenizer = TokenizerKind::kIcu;
  RetrievalOptions retrieval;
  std::shared_ptr<const SharedKnowledge> shared;  ///< null if no knowledge is
  std::string prompt;                             ///< for dialogues that open with no system message

  const KnowledgeStore* shared_store() const { return shared ? &shared->store : nullptr; }
  std::shared_ptr<const KnowledgeStore> shared_pointer() const { return {shared, shared_store()}; }
  const KnowledgeIndex* shared_index() const { return shared ? &shared->index : nullptr; }
};

/// Encodes a dialogue a turn at a time, so nothing that a sample sees can depend on its response or a later
/// turn. The encoding and the tokenizer must outlive it.
class DialogueEncoder {
 public:
  DialogueEncoder(std::string_view id, const Encoding& encoding, Tokenizer& tokenizer);

  void add_knowledge(const Knowledge& knowledge);
  void add_turn(const Turn& turn);
  /// Retrieves for the turn that comes next.
  void add_sample();

  const EncodedDialogue& dialogue() const { return dialogue_; }
  EncodedDialogue finish() &&;

 private:
  void add_message(const Turn& message);
  /// What the speaker of the next turn answers from.
  std::vector<Hit> hits_for(Role role) const;
  void add_tokens(const Turn& turn, std::span<const Hit> hits);
  const Encoding& encoding_;
  Tokenizer& tokenizer_;
  EncodedDialogue dialogue_;
  StoreBuilder builder_{dialogue_.knowledge};
  KnowledgeIndex index_{dialogue_.knowledge};
  Retriever retriever_;
};

EncodedDialogue encode(const Dialogue& dialogue, const Encoding& encoding, Tokenizer& tokenizer);

}  // namespace polymath
