#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "samples/answer.hpp"
#include "tests/random_dialogues.hpp"
#include "tests/support.hpp"

namespace polymath {

/// With a bar where two tokens touch.
inline std::string tokens_in(const Context& context, const Context::Text& text) {
  std::string joined;
  for (const auto [word, gap] : context.tokens_of(text))
    joined.append(joined.empty() ? "" : gap != Context::kNoGap ? " " : "|").append(context.spelling(word));
  return joined;
}

/// What a model may read of a context, with each item's citation.
struct Seen {
  explicit Seen(const Context& context) {
    const auto add = [&](Strings& list, Origin::Kind kind, std::string_view content) {
      list.push_back(fmt::format("{}={}", source_of({kind, count_of(list)}, context), content));
    };
    for (const auto& turn : context.turns) add(history, Origin::kTurn, tokens_in(context, turn.text));
    for (const auto& triple : context.triples)
      add(triples, Origin::kTriple, context.spelling(triple.copied_end()));
    for (const auto& passage : context.passages)
      add(passages, Origin::kPassage, tokens_in(context, passage.text));
    for (const auto& field : context.fields) add(fields, Origin::kField, tokens_in(context, field.text));
    for (const auto& cell : context.cells) add(cells, Origin::kCell, context.spelling(cell.value));
    for (const auto& row : context.rows)
      rows.emplace_back(context.spelling(context.cells[row.cells.begin].value));
  }
  bool operator==(const Seen&) const = default;

  Strings history, triples, passages, fields, cells;
  Strings rows;  ///< by name
};

inline KnowledgeStore store_of(const Knowledge& knowledge, RowBudget budget = {}) {
  const auto fill = [&](KnowledgeSink& sink) {
    int64_t line = 0;
    for (const Table& table : knowledge.tables) {
      for (const Row& row : table.rows) sink.row(table.name, row, {table.name, ++line});
    }
    for (const Triple& triple : knowledge.triples) sink.triple(triple, {"triples", ++line});
    for (const Text& text : knowledge.texts)
      sink.passage({text.title, "", text.paragraph}, {"texts", ++line});
    for (const Infobox& box : knowledge.infoboxes) sink.infobox(box, {"infoboxes", ++line});
  };
  return build_store(fill, budget);
}

inline Encoding sharing(KnowledgeStore store) {
  return {.shared = std::make_shared<const SharedKnowledge>(std::move(store), TokenizerKind::kIcu)};
}

inline Encoding sharing(const Knowledge& knowledge, RowBudget budget = {}) {
  return sharing(store_of(knowledge, budget));
}

/// As the readers would hand it over: without empty tables or texts.
inline Knowledge knowledge_to_share(RandomDialogues& source) {
  Knowledge knowledge = source.knowledge();
  std::erase_if(knowledge.tables, [](const Table& table) { return table.rows.empty(); });
  std::erase_if(knowledge.texts, [](const Text& text) { return text.paragraph.empty(); });
  return knowledge;
}

/// The user speaks first.
inline Dialogue talk(const Strings& turns, Knowledge own = {}) {
  Dialogue dialogue{.id = "1", .knowledge = std::move(own)};
  for (const std::string& text : turns)
    dialogue.turns.push_back({dialogue.turns.size() % 2 == 0 ? Role::kUser : Role::kAssistant, text});
  return dialogue;
}

/// The user speaks first and last.
inline Seen seen_after(Strings turns, const Encoding& encoding, Knowledge own = {}) {
  turns.emplace_back();
  return Seen(sample_of(talk(turns, std::move(own)), -1, encoding).context);
}

inline std::string inn(int64_t number) { return fmt::format("Oak{} Inn", number); }

inline Table inns(int count) {
  Table table{"inns"};
  for (int number = 0; number < count; ++number) {
    table.rows.push_back({{"name", {inn(number)}},
                          {"area", {number % 2 == 0 ? "north" : "south"}},
                          {"colour", {std::array{"red", "green", "blue"}[number % 3]}},
                          {"price", {std::to_string(100 + number)}},
                          {"rating", {fmt::format("{:.1f}", 1 + number % 41 / 10.0)}},
                          {"near", {}}});
  }
  return table;
}

}  // namespace polymath
