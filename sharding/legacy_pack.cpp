#include "sharding/legacy_pack.hpp"

namespace polymath {
namespace {

/// Adds each token's bytes to `spans`.
std::string rebuild_text(const LegacyDialogue& old, Span tokens, auto& spans) {
  std::string text;
  for (const auto [word, spaced] : slice(old.tokens, tokens)) {
    const int32_t begin = count_of(text.append(spaced, ' '));
    spans.push_back({Span{begin, count_of(text += old.strings[word])}});
  }
  return text;
}

/// First an empty table for each name, so that one is known as early as it was. Then one for each run of its
/// rows, with empty rows where the numbers skip.
void migrate_tables(const LegacyDialogue& old, const KnowledgeStore* shared, KnowledgeStore& store) {
  std::vector<int32_t> next_row(old.tables.size());
  for (size_t table = 0; shared != nullptr && table < shared->tables.size(); ++table)
    next_row[table] = shared->tables[table].rows.size();
  for (const StringId name : old.tables) store.tables.push_back({name});
  for (int32_t last = -1; const auto& [table, row, column, value] : old.cells) {
    const int32_t rows = count_of(store.rows), cells = count_of(store.cells);
    if (std::exchange(last, table) != table) store.tables.push_back({old.tables[table], {}, {rows, rows}});
    for (; next_row[table] <= row; ++next_row[table], ++store.tables.back().rows.end)
      store.rows.push_back({count_of(store.tables) - 1, {cells, cells}});
    store.cells.push_back({column, value});
    ++store.rows.back().cells.end;
  }
}

KnowledgeStore migrate_knowledge(const LegacyDialogue& old, const KnowledgeStore* shared) {
  KnowledgeStore store{.strings = old.strings, .triples = old.triples};
  const auto add_text = [&](Span tokens) {
    const int32_t first = count_of(store.tokens);
    const StringId text = store.strings.add(rebuild_text(old, tokens, store.tokens));
    return std::pair(text, Span{first, count_of(store.tokens)});
  };
  const StringId no_section = store.strings.add("");
  for (const auto& [title, words] : old.texts) {
    const auto [text, tokens] = add_text(words);
    store.passages.push_back({title, no_section, text, tokens});
  }
  for (const auto& [title, key, words] : old.fields) {
    const int32_t field = count_of(store.fields);
    if (field == 0 || store.infoboxes.back().title != title)
      store.infoboxes.push_back({title, {field, field}});
    const auto [text, tokens] = add_text(words);
    store.fields.push_back({key, text, tokens});
    ++store.infoboxes.back().fields.end;
  }
  migrate_tables(old, shared, store);
  return store;
}

std::vector<Hit> migrate_hits(const LegacyDialogue& old, const LegacyHits& old_hits, size_t sample,
                              const KnowledgeStore& own, const KnowledgeStore* shared) {
  const LegacyDialogue::View& view = old.samples[sample];
  const LegacyHits::View picked =
      shared != nullptr ? old_hits.samples[sample] : LegacyHits::View{{}, {}, -1, -1};
  std::vector<Hit> hits;
  const auto add_triples = [&](std::span<const LegacyDialogue::Fact> facts, Hit::Scope scope) {
    for (const auto [triple, reversed] : facts)
      add_hit(hits, {reversed != 0 ? Hit::kReversedTriples : Hit::kTriples, scope, {triple, triple + 1}});
  };
  if (shared != nullptr) add_hit(hits, {Hit::kTables, Hit::kShared, {0, count_of(shared->tables)}});
  add_hit(hits, {Hit::kTables, Hit::kOwn, view.tables});
  if (!view.cells.empty())
    add_hit(hits, {Hit::kTables,
                   Hit::kOwn,
                   {count_of(old.tables), own.rows[own.row_of(view.cells.end - 1)].table + 1}});
  add_hit(hits, {Hit::kCells, Hit::kOwn, view.cells});
  for (const auto& run : slice(old_hits.runs, picked.runs))
    add_hit(hits, {Hit::kCells, Hit::kShared, run.cells});
  add_triples(slice(old.facts, view.facts), Hit::kOwn);
  add_triples(slice(old_hits.facts, picked.facts), Hit::kShared);
  add_hit(hits, {Hit::kPassages, Hit::kOwn, view.texts});
  if (picked.text >= 0) add_hit(hits, {Hit::kPassages, Hit::kShared, {picked.text, picked.text + 1}});
  add_hit(hits, {Hit::kFields, Hit::kOwn, view.fields});
  if (picked.infobox >= 0)
    add_hit(hits, {Hit::kFields, Hit::kShared, shared->infoboxes[picked.infobox].fields});
  return hits;
}

}  // namespace

EncodedDialogue migrate(const LegacyDialogue& old, const LegacyHits& old_hits, const KnowledgeStore* shared) {
  EncodedDialogue dialogue{.knowledge = migrate_knowledge(old, shared)};
  dialogue.strings.add(old.strings[0]);
  for (const auto& [role, words, entities, labelled] : old.turns) {
    const int32_t first_token = count_of(dialogue.tokens), first_entity = count_of(dialogue.entities);
    const StringId text = dialogue.strings.add(rebuild_text(old, words, dialogue.tokens));
    for (const auto& entity : slice(old.tokens, entities))
      dialogue.entities.push_back(dialogue.strings.add(old.strings[entity.word]));
    dialogue.turns.push_back({role,
                              text,
                              {first_token, count_of(dialogue.tokens)},
                              {first_entity, count_of(dialogue.entities)},
                              labelled});
  }
  for (size_t sample = 0; sample < old.samples.size(); ++sample) {
    const int32_t first = count_of(dialogue.hits);
    std::ranges::copy(migrate_hits(old, old_hits, sample, dialogue.knowledge, shared),
                      std::back_inserter(dialogue.hits));
    dialogue.retrievals.push_back({old.samples[sample].turn, {first, count_of(dialogue.hits)}});
  }
  boost::unordered_flat_set<std::string_view> said;
  for (const auto& run : old_hits.said) said.insert(shared->strings[shared->cells[run.cells.begin].value]);
  dialogue.mark_values([&](std::string_view word) { return said.contains(word); });
  return dialogue;
}

}  // namespace polymath
