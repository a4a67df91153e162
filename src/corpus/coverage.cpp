#include "corpus/coverage.hpp"

#include <algorithm>
#include <set>

#include "corpus/shared/index.hpp"

namespace polymath {
namespace {

/// `spell(token)` is a token's spelling. An entity that is no value may be a run of them, with or without
/// spaces.
template <class Token, class Spell>
bool spells(std::span<const Token> tokens, std::string_view entity, Spell spell) {
  for (size_t first = 0; first < tokens.size(); ++first) {
    std::string_view rest = entity;
    for (size_t at = first; at < tokens.size() && rest.starts_with(spell(tokens[at])); ++at) {
      rest = trim(rest.substr(spell(tokens[at]).size()));
      if (rest.empty()) return true;
    }
  }
  return false;
}

bool own_holds(const EncodedDialogue& dialogue, const EncodedDialogue::Sample& view, Word entity) {
  const auto in_fact = [&](const auto& fact) {
    return dialogue.triples[fact.triple].head == entity || dialogue.triples[fact.triple].tail == entity;
  };
  const auto in_passage = [&](const auto& passage) {
    return spells(slice(dialogue.tokens, passage.tokens), dialogue.spelling(entity),
                  [&](const auto& token) { return dialogue.spelling(token.word); });
  };
  return std::ranges::count(slice(dialogue.cells, view.cells), entity, &EncodedDialogue::Cell::value) > 0 ||
         std::ranges::any_of(slice(dialogue.facts, view.facts), in_fact) ||
         std::ranges::any_of(slice(dialogue.texts, view.text), in_passage) ||
         std::ranges::any_of(slice(dialogue.fields, view.fields), in_passage);
}

bool picks_hold(const Picks& picks, const Picks::Sample& sample, const KnowledgeStore& store,
                std::string_view entity) {
  const auto is_it = [&](Word word) { return store.spelling(word) == entity; };
  const auto in_run = [&](const Picks::Run& run) {
    return std::ranges::any_of(slice(store.cells, run.cells), is_it, &KnowledgeStore::Cell::value);
  };
  const auto in_fact = [&](const auto& fact) {
    return is_it(store.triples[fact.triple].head) || is_it(store.triples[fact.triple].tail);
  };
  const auto in_passage = [&](Word body, Span tokens) {
    return spells(slice(store.tokens, tokens), entity,
                  [&](Span bytes) { return store.spelling(body).substr(bytes.begin, bytes.size()); });
  };
  const auto in_field = [&](const auto& field) { return in_passage(field.value, field.tokens); };
  return std::ranges::any_of(slice(picks.runs, sample.runs), in_run) ||
         std::ranges::any_of(slice(picks.facts, sample.facts), in_fact) ||
         (sample.text != Picks::kNone &&
          in_passage(store.texts[sample.text].body, store.texts[sample.text].tokens)) ||
         (sample.infobox != Picks::kNone &&
          std::ranges::any_of(slice(store.fields, store.infoboxes[sample.infobox].fields), in_field));
}

}  // namespace

Coverage Coverage::of(const StoredDialogue& dialogue, const KnowledgeIndex* shared) {
  const auto& [own, picks] = dialogue;
  std::vector<bool> is_own_entity(own.words());
  for (const auto& cell : own.cells) is_own_entity[cell.value] = true;
  for (const auto& triple : own.triples) is_own_entity[triple.head] = is_own_entity[triple.tail] = true;

  Coverage coverage;
  for (size_t sample = 0; sample < own.samples.size(); ++sample) {
    const auto& turn = own.turns[own.samples[sample].turn];
    std::set<Word> gold;
    for (const auto& token : slice(own.tokens, turn.labelled != 0 ? turn.entities : turn.tokens)) {
      if (turn.labelled != 0 || is_own_entity[token.word] ||
          (shared != nullptr && shared->find_whole(own.spelling(token.word))))
        gold.insert(token.word);
    }
    coverage.entities += std::ssize(gold);
    coverage.found += std::ranges::count_if(gold, [&](Word entity) {
      return own_holds(own, own.samples[sample], entity) ||
             (shared != nullptr &&
              picks_hold(picks, picks.samples[sample], shared->store(), own.spelling(entity)));
    });
  }
  return coverage;
}

}  // namespace polymath
