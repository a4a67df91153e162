#include "corpus/retrieval.hpp"

namespace polymath {

void Retriever::offer_triple(int32_t head, int32_t tail) {
  const auto triple = static_cast<int32_t>(triples_.size());
  triples_.push_back({head, tail});
  names_[head].triples.push_back(triple);
  if (tail != head) names_[tail].triples.push_back(triple);
  enlist(head);
  enlist(tail);
}

void Retriever::offer_text(int32_t title, Span text) {
  names_[title].text = text;
  enlist(title);
}

void Retriever::offer_infobox(int32_t title, Span fields) {
  names_[title].fields = fields;
  enlist(title);
}

void Retriever::mention(int32_t name) {
  for (LatestFirst* list : {&with_triples_, &with_text_, &with_infobox_})
    list->erase(names_[name].mentioned_at);
  names_[name].mentioned_at = ++clock_;
  enlist(name);
}

void Retriever::enlist(int32_t name) {
  const Name& entry = names_[name];
  if (entry.mentioned_at == 0) return;
  if (!entry.triples.empty()) with_triples_.try_emplace(entry.mentioned_at, name);
  if (!entry.text.empty()) with_text_.try_emplace(entry.mentioned_at, name);
  if (!entry.fields.empty()) with_infobox_.try_emplace(entry.mentioned_at, name);
}

std::vector<EncodedDialogue::Fact> Retriever::facts() const {
  std::vector<EncodedDialogue::Fact> facts;
  for (const auto& [time, name] : with_triples_) {
    for (const int32_t triple : names_[name].triples) {
      const int64_t head_time = names_[triples_[triple].head].mentioned_at;
      const int64_t tail_time = names_[triples_[triple].tail].mentioned_at;
      if (head_time > time || tail_time > time) continue;  // taken already, by its other end
      facts.push_back({triple, head_time == 0 ? 1 : 0});
      if (facts.size() == kMostFacts) return facts;
    }
  }
  return facts;
}

}  // namespace polymath
