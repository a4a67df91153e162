#include <algorithm>
#include <map>
#include <numeric>

#include "corpus/coverage.hpp"
#include "corpus/lexicon_builder.hpp"
#include "corpus/retrieval.hpp"
#include "corpus/shared/index.hpp"
#include "corpus/shared/replacement.hpp"
#include "corpus/shared/store_builder.hpp"
#include "sharding/pack.hpp"
#include "tests/random_dialogues.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

using testing::Contains;
using testing::ElementsAre;
using Strings = std::vector<std::string>;

KnowledgeStore store_of(const Knowledge& knowledge, RowBudget budget = {}) {
  KnowledgeStore store = build_store([&](KnowledgeSink& sink) {
    int64_t line = 0;
    for (const Table& table : knowledge.tables) {
      for (const Row& row : table.rows) sink.row(table.name, row, {table.name, ++line});
    }
    for (const Triple& triple : knowledge.triples) sink.triple(triple, {"triples", ++line});
    for (const Text& text : knowledge.texts)
      sink.passage({text.title, "", text.paragraph}, {"texts", ++line});
    for (const Infobox& box : knowledge.infoboxes) sink.infobox(box, {"infoboxes", ++line});
  });
  store.budget = budget;
  return store;
}

std::string words_of(const EncodedDialogue& dialogue, Span tokens) {
  std::string text;
  for (const auto& token : slice(dialogue.tokens, tokens))
    text.append(text.empty() ? "" : token.spaced != 0 ? " " : "|").append(dialogue.spelling(token.word));
  return text;
}

/// What a model may read of a sample, with each item's citation.
struct Seen {
  Seen(const EncodedDialogue& dialogue, const EncodedDialogue::Sample& view) {
    const auto cited = [&](Origin::Kind kind, int32_t index, std::string_view content) {
      return fmt::format("{}={}", Origin{kind, index}.describe(dialogue), content);
    };
    for (int32_t turn = 0; turn < view.turn; ++turn)
      history.push_back(words_of(dialogue, dialogue.turns[turn].tokens));
    for (const auto& fact : slice(dialogue.facts, view.facts))
      facts.push_back(cited(Origin::kTriple, fact.triple, dialogue.spelling(dialogue.copied_end(fact))));
    if (!view.text.empty())
      text =
          cited(Origin::kText, view.text.begin, words_of(dialogue, dialogue.texts[view.text.begin].tokens));
    for (int32_t field = view.fields.begin; field < view.fields.end; ++field)
      fields.push_back(cited(Origin::kField, field, words_of(dialogue, dialogue.fields[field].tokens)));
    for (int32_t at = view.cells.begin; at < view.cells.end; ++at) {
      const auto& cell = dialogue.cells[at];
      EXPECT_LT(cell.table, view.tables.end);
      cells.push_back(cited(Origin::kCell, at, dialogue.spelling(cell.value)));
      if (at == view.cells.begin || dialogue.cells[at - 1].row != cell.row ||
          dialogue.cells[at - 1].table != cell.table)
        rows.emplace_back(dialogue.spelling(cell.value));
    }
  }
  bool operator==(const Seen&) const = default;

  Strings history, facts, fields, cells;
  Strings rows;  ///< by name
  std::string text;
};

class Shared {
 public:
  explicit Shared(const Knowledge& knowledge, RowBudget budget = {})
      : index(store_of(knowledge, budget), TokenizerKind::kIcu) {}

  StoredDialogue stored(const Dialogue& dialogue) { return encode(dialogue, tokenizer_, &index); }

  Seen seen(const Dialogue& dialogue, int32_t sample) {
    const auto [own, picks] = stored(dialogue);
    const EncodedDialogue filled = fill_in(own, picks, index.store(), {sample, sample + 1});
    return {filled, filled.samples.front()};
  }

  /// The user speaks first and last.
  Seen after(const Strings& turns, Knowledge own = {}) {
    Dialogue dialogue = talk(turns);
    dialogue.knowledge = std::move(own);
    dialogue.turns.push_back({Speaker::kSystem});
    return seen(dialogue, count_of(turns) / 2);
  }

  static Dialogue talk(const Strings& turns) {
    Dialogue dialogue{.id = "1"};
    for (const std::string& text : turns)
      dialogue.turns.push_back({dialogue.turns.size() % 2 == 0 ? Speaker::kUser : Speaker::kSystem, text});
    return dialogue;
  }

  KnowledgeIndex index;

 private:
  Tokenizer tokenizer_{TokenizerKind::kIcu};
};

std::string inn(int64_t number) { return fmt::format("Oak{} Inn", number); }

Table inns(int count) {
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

TEST(Ranking, AgreesWithAPlainScan) {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    const auto items = static_cast<int32_t>(1 + random.below(round % 2 == 0 ? 50 : 10'000));
    const auto some_of = [&](int32_t count) {
      const auto begin = static_cast<int32_t>(random.below(count));
      return Span{begin, begin + static_cast<int32_t>(random.below(count - begin + 1))};
    };
    const auto weight = [&] { return static_cast<int16_t>(1 + random.below(4)); };
    std::vector<int> scores(items);
    std::vector<Postings::Entry> entries;
    std::vector<int16_t> weights;
    for (const int64_t one_in : {2, 3, 20, 50, 1000}) {
      weights.push_back(weight());
      for (int32_t item = 0; item < items; ++item) {
        if (random.below(one_in) > 0) continue;
        entries.insert(entries.end(), 1 + random.below(2), {count_of(weights) - 1, item});
        scores[item] += weights.back();
      }
    }
    const CluePostings postings(count_of(weights), items, entries);
    const Span run = some_of(items), banded = some_of(items), wanted = some_of(10);
    std::vector<int32_t> ranks(banded.size());
    for (int32_t& rank : ranks) rank = static_cast<int32_t>(random.below(11)) - 1;
    std::vector<Clue> clues = {{run, weight()}, {ItemBand{banded.begin, ranks, wanted}, weight()}};
    for (int32_t key = 0; key < count_of(weights); ++key) clues.push_back(postings.clue(key, weights[key]));
    for (int32_t item = run.begin; item < run.end; ++item) scores[item] += clues[0].weight;
    for (int32_t at = 0; at < banded.size(); ++at)
      scores[banded.begin + at] += ranks[at] >= wanted.begin && ranks[at] < wanted.end ? clues[1].weight : 0;

    std::vector<int32_t> expected(items);
    std::iota(expected.begin(), expected.end(), 0);
    std::erase_if(expected, [&](int32_t item) { return scores[item] == 0; });
    std::ranges::stable_sort(expected, std::greater(), [&](int32_t item) { return scores[item]; });
    const size_t most = 1 + random.below(60);
    expected.resize(std::min(expected.size(), most));
    ASSERT_EQ(best_items(clues, items, most), expected);
  }
}

TEST(Numbers, AmountsAndRanges) {
  for (const auto& [cell, amount] : std::map<std::string, double>{
           {"815", 815}, {"-4.5", -4.5}, {"$1,200.50", 1200.5}, {"1,5", 1.5}, {"5 miles", 5}, {"0.5元", 0.5}})
    EXPECT_EQ(amount_in(cell), amount) << cell;
  for (const char* cell : {"00123", "010-5978", "10:30", "A4", "1.2.3", "12 Mill Road", "", "-"})
    EXPECT_EQ(amount_in(cell), std::nullopt) << cell;

  const auto read = [](std::string_view text) {
    std::string all;
    for (const NumberRange& range : ranges_in(text)) all += fmt::format("[{} {}]", range.least, range.most);
    return all;
  };
  EXPECT_EQ(read("$100 to $150, 4 stars or more"), "[100 150][4 inf]");
  EXPECT_EQ(read("between 2 and 4, or 2 and 4"), "[2 4][2 2][4 4]");
  EXPECT_EQ(read("under £90, no more than 3, not under 7, discover 5"), "[-inf 90][-inf 3][7 inf][5 5]");
  EXPECT_EQ(read("人均50-100元，评分4.5分以上，不超过20元，300到400元之间"),
            "[50 100][4.5 inf][-inf 20][300 400]");
  EXPECT_EQ(read("b52 at 007"), "");

  Random random(2);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    while (random.below(12) > 0)
      text +=
          std::array{"1", "0", "9", ".", ",", "-", " ", "$", "元", "over", "以下", "to"}[random.below(12)];
    for (const NumberRange& range : ranges_in(text)) {
      ASSERT_LE(range.least, range.most) << text;
      ASSERT_TRUE(range.piece.begin < range.piece.end && range.piece.end <= text.size()) << text;
    }
  }
}

TEST(SharedRows, ThoseWithAllTheSaidValuesComeFirstAsAScanFindsThem) {
  Random random(3);
  Table table{"items"};
  const auto value = [&](int column) { return fmt::format("v{}x{}", column, random.below(2 + 6 * column)); };
  for (int row = 0; row < 5000; ++row)
    table.rows.push_back(
        {{"name", {inn(row)}}, {"a", {value(0)}}, {"b", {value(1)}}, {"c", {value(2)}}, {"d", {value(3)}}});
  Shared shared({.tables = {table}});
  for (int round = 0; round < 30; ++round) {
    const Row& model = table.rows[random.below(5000)];
    const auto wished = std::span(model).subspan(1, 1 + random.below(4));
    std::string wish = "I want";
    for (const Attribute& column : wished) wish += " V" + column.values[0].substr(1);
    Strings expected;
    for (const Row& row : table.rows) {
      if (std::ranges::equal(std::span(row).subspan(1, wished.size()), wished) && expected.size() < 32)
        expected.push_back(row[0].values[0]);
    }
    Strings found = shared.after({wish}).rows;
    ASSERT_EQ(found.size(), 32U);
    found.resize(expected.size());
    ASSERT_EQ(found, expected) << wish;
  }
}

TEST(SharedRows, AreFoundByNamePartRangeLinkAndTable) {
  Table table = inns(300);
  table.rows[200].back().values = {inn(250), "the pier"};
  Table parks{"parks"};
  for (int number = 0; number < 300; ++number)
    parks.rows.push_back(
        {{"code", {fmt::format("P{}", number)}}, {"title", {fmt::format("Elm{} Lawn", number)}}});
  Shared shared({.tables = {table, parks}}, {.rows = 8});
  const auto first = [&](const Strings& turns, size_t count = 1) {
    Strings rows = shared.after(turns).rows;
    rows.resize(count);
    return rows;
  };
  EXPECT_THAT(first({"oak7 inn?", "Or Oak9 Inn.", "A red one in the north"}, 3),
              ElementsAre(inn(9), inn(7), inn(0)));
  EXPECT_THAT(shared.after({"Is the oak77 red, and in the north?"}).rows, Contains(inn(77)));
  EXPECT_THAT(first({"Where is elm77?"}), ElementsAre("P77"));
  EXPECT_THAT(first({"Green, for 250 to 260"}, 3), ElementsAre(inn(151), inn(154), inn(157)));
  EXPECT_THAT(first({"Rated 4.9 or more, and over $300"}, 2), ElementsAre(inn(203), inn(204)));
  EXPECT_THAT(first({"With a rating of 5"}), ElementsAre(inn(40)));
  EXPECT_THAT(first({"What is by Oak200 Inn?"}, 2), ElementsAre(inn(200), inn(250)));
  EXPECT_THAT(first({"Any park?"}), ElementsAre("P0"));
  EXPECT_THAT(first({"Blue, north", "None.", "South, then"}), ElementsAre(inn(5)));
  EXPECT_THAT(first({"North or south, by the pier"}), ElementsAre(inn(200)));
  EXPECT_THAT(first({"Hello"}), ElementsAre(inn(0)));
}

TEST(SharedRows, KeepToTheBudgetButForATableThatFitsIt) {
  Table table = inns(100);
  for (Row& row : table.rows) {
    for (int item = 0; item < 60; ++item) row.back().values.push_back(fmt::format("sight{}", item));
  }
  Table small = inns(40);
  small.name = "small";
  for (Row& row : small.rows) row[0].values[0] += "let";
  const Seen seen = Shared({.tables = {table, small}}).after({"Is Oak50 Inn near sight55?"});
  const auto cells_of = [&](std::string_view start) {
    return std::ranges::count_if(seen.cells,
                                 [&](const std::string& cell) { return cell.starts_with(start); });
  };
  EXPECT_EQ(cells_of("tables.small"), 200);
  EXPECT_EQ(seen.rows.size(), 32U + 40U);
  EXPECT_EQ(cells_of("tables.inns[50].near"), 16 + 1);
  EXPECT_THAT(seen.cells, Contains("tables.inns[50].near=sight55"));
  EXPECT_THAT(seen.cells, Contains("tables.inns[0].near=sight55"));
  for (const int64_t cells : {1, 3, 50})
    EXPECT_THAT(std::ssize(Shared({.tables = {table}}, {.cells = cells}).after({inn(50)}).cells),
                testing::AllOf(testing::Gt(0), testing::Le(cells)));
}

TEST(SharedTriples, AHubLeavesRoomForEarlierNames) {
  Knowledge knowledge;
  for (int number = 0; number < 1000; ++number) knowledge.triples.push_back({inn(number), "in", "Hubland"});
  knowledge.triples.push_back({"Hubland", "capital", "Hubton"});
  const Strings facts = Shared(knowledge).after({"Oak900 Inn", "Yes?", "Is it in hubland?"}).facts;
  EXPECT_EQ(facts.size(), size_t{kMostFacts});
  EXPECT_EQ(facts.front(), "triples[1000]=Hubton");
  EXPECT_THAT(facts, Contains("triples[900]=Hubland"));
  EXPECT_THAT(facts, Contains("triples[0]=Oak0 Inn"));
}

TEST(SharedTexts, AreFoundByTitleOrByRareWords) {
  Shared shared({.texts = {{"Returns", "Send it back within a month."},
                           {"Returns", "A refund takes a week."},
                           {"Delivery", "It comes by courier within a week, tracked."}}});
  const auto text = [&](const Strings& turns) { return shared.after(turns).text; };
  EXPECT_EQ(text({"Hello, within a week?"}), "");
  EXPECT_EQ(text({"On returns by courier, tracked"}), "texts.Returns=Send it back within a month|.");
  EXPECT_EQ(text({"On returns", "Yes?", "And my REFUND?"}), "texts.Returns=A refund takes a week|.");
  EXPECT_THAT(text({"Which courier?", "Ours. No refund.", "Thanks"}), testing::StartsWith("texts.Delivery"));
  EXPECT_THAT(text({"Which courier?", "Ours.", "A refund?"}), testing::StartsWith("texts.Returns"));
  EXPECT_THAT(text({"On returns", "Yes?", "Which courier?"}), testing::StartsWith("texts.Returns"));
  EXPECT_THAT(text({"On returns", "Yes?", "Is the courier tracked?"}), testing::StartsWith("texts.Delivery"));
}

/// As the readers would hand it over: without empty tables or texts.
Knowledge knowledge_to_share(RandomDialogues& source) {
  Knowledge knowledge = source.knowledge();
  std::erase_if(knowledge.tables, [](const Table& table) { return table.rows.empty(); });
  std::erase_if(knowledge.texts, [](const Text& text) { return text.paragraph.empty(); });
  return knowledge;
}

TEST(SharedKnowledge, IsSeenAsADialoguesOwnWouldBe) {
  RandomDialogues source(4);
  size_t facts = 0;
  for (int round = 0; round < 300; ++round) {
    Dialogue dialogue = source.next();
    for (Turn& turn : dialogue.turns) turn.knowledge = {};
    dialogue.knowledge = knowledge_to_share(source);
    const auto own = encoded(dialogue);
    Shared shared(std::exchange(dialogue.knowledge, {}));
    for (int32_t sample = 0; sample < count_of(own->samples); ++sample) {
      const Seen expected(*own, own->samples[sample]);
      const Seen seen = shared.seen(dialogue, sample);
      ASSERT_EQ(seen.history, expected.history);
      ASSERT_THAT(seen.facts, testing::UnorderedElementsAreArray(expected.facts));
      ASSERT_THAT(seen.cells, testing::UnorderedElementsAreArray(expected.cells));
      ASSERT_EQ(seen.fields, expected.fields);
      ASSERT_TRUE(expected.text.empty() || seen.text == expected.text);
      facts += seen.facts.size();
    }
  }
  EXPECT_GT(facts, 100U);
}

TEST(SharedKnowledge, NothingSeenDependsOnTheResponseOrLaterTurns) {
  RandomDialogues source(5);
  for (int round = 0; round < 200; ++round) {
    Shared shared(knowledge_to_share(source), {.rows = 1, .cells = 4});
    const Dialogue dialogue = source.next();
    const auto samples = shared.stored(dialogue).own.samples;
    for (int32_t sample = 0; sample < count_of(samples); ++sample) {
      Dialogue cut = dialogue;
      cut.turns.resize(samples[sample].turn + 1);
      cut.turns.back() = {cut.turns.back().speaker, source.phrase(0, 7)};
      ASSERT_EQ(shared.seen(dialogue, sample), shared.seen(cut, sample));
    }
  }
}

TEST(SharedKnowledge, ADialoguesOwnIsNumberedOnFromIt) {
  const Seen seen =
      Shared({.triples = {{"a", "r", "b"}, {"Ash", "r", "Bay"}}, .tables = {inns(2)}})
          .after({"Ash"}, {.triples = {{"Ash", "r", "Cove"}}, .tables = {{"inns", {{{"name", {"Own"}}}}}}});
  EXPECT_THAT(seen.facts, ElementsAre("triples[2]=Cove", "triples[1]=Bay"));
  EXPECT_EQ(seen.cells.front(), "tables.inns[2].name=Own");
}

TEST(SharedKnowledge, BeingRetrievedOftenPutsNoNameInAVocabulary) {
  Shared shared({.triples = {{"Ash", "river", "Lune"}},
                 .texts = {{"Ash", "Founded by Quill."}},
                 .tables = {inns(200)}});
  LexiconBuilder builder({});
  for (int round = 0; round < 5; ++round) {
    const auto [own, picks] =
        shared.stored(Shared::talk({"Ash, in the north", fmt::format("Try {}", inn(round + 100))}));
    builder.add(own);
    builder.add_shared(picks, shared.index.store());
  }
  const Lexicon lexicon = builder.finish();
  EXPECT_THAT(lexicon.words.words(), testing::UnorderedElementsAre("Ash", ",", "in", "the", "north", "Try"));
  EXPECT_THAT(lexicon.entities.words(), ElementsAre("Ash"));
  EXPECT_THAT(lexicon.relations.words(), ElementsAre("river"));
  EXPECT_THAT(lexicon.tags.words(), Contains("@inns.price"));
  EXPECT_THAT(lexicon.values.words(), Contains(inn(104)));
}

TEST(SharedKnowledge, AValueThatRetrievalMissedIsStillGold) {
  Shared shared({.tables = {inns(200)}}, {.rows = 1});
  const StoredDialogue stored =
      shared.stored(Shared::talk({inn(3), "Oak3 Inn is full; Oak150 Inn costs 250."}));
  const Coverage coverage = Coverage::of(stored, &shared.index);
  EXPECT_EQ(coverage.entities, 3);
  EXPECT_EQ(coverage.found, 1);
  const EncodedDialogue filled = fill_in(stored.own, stored.picks, shared.index.store(), {0, 1});
  EXPECT_THAT(Seen(filled, filled.samples[0]).rows, ElementsAre(inn(3)));
  Strings unseen;
  for (const auto& cell : std::span(filled.cells).subspan(filled.samples[0].cells.end))
    unseen.emplace_back(filled.spelling(cell.value));
  EXPECT_THAT(unseen, ElementsAre(inn(3), inn(150), "250"));
}

TEST(SharedKnowledge, APackGivesBackWhatWasRetrieved) {
  RandomDialogues source(6);
  Knowledge knowledge;
  while (knowledge.tables.size() < 2 || knowledge.triples.empty() || knowledge.texts.empty() ||
         knowledge.infoboxes.empty())
    knowledge = knowledge_to_share(source);
  Shared shared(knowledge, {.rows = 2, .cells = 5});
  std::vector<Dialogue> dialogues;
  std::string lines;
  for (int count = 0; count < 100; ++count)
    lines += format_dialogue(dialogues.emplace_back(source.next())) + "\n";
  const Scratch scratch;
  for (const char* name : {"train.jsonl", "valid.jsonl", "test.jsonl"}) scratch.write(name, lines);
  write_pack(Corpus(scratch.path()), scratch.path() / "pack.h5", {}, &shared.index);

  const auto dataset = Pack(scratch.path() / "pack.h5").split("valid");
  std::vector<int64_t> numbers(dataset->entries().size());
  std::iota(numbers.begin(), numbers.end(), 0);
  for (const Sample& sample : dataset->read(numbers)) {
    const SampleEntry& entry = dataset->entries()[sample.number];
    const Seen expected = shared.seen(dialogues[entry.dialogue], entry.index);
    ASSERT_EQ(Seen(*sample.dialogue, sample.view), expected);
    const auto whole = dataset->dialogue(entry.dialogue);
    ASSERT_EQ(Seen(*whole, whole->samples[entry.index]), expected);
    const SampleEntry sizes = list_samples(*whole, entry.dialogue)[entry.index];
    ASSERT_EQ(std::tie(entry.facts, entry.passage_words, entry.cells),
              std::tie(sizes.facts, sizes.passage_words, sizes.cells));
  }
}

TEST(Replacement, GoesByNameThenByColumnsAndKeepsTheRest) {
  const auto table = [](const char* name, const char* column, const char* value) {
    return Table{name, {{{"name", {"Ash"}}, {"none", {}}, {column, {value, "x"}}}}};
  };
  const KnowledgeStore trained = store_of(
      {.triples = {{"Ash", "r", "old"}},
       .texts = {{"Ash", "Kept."}},
       .infoboxes = {{"Ash", {{"key", {"kept"}}}}},
       .tables = {table("inns", "price", "1"), table("parks", "size", "2"), table("pubs", "ale", "3")}},
      {.rows = 7});
  const KnowledgeStore given =
      store_of({.triples = {{"Ash", "r", "new"}},
                .tables = {table("hostels", "price", "4"), table("inns", "price", "5"),
                           table("parks (2)", "Size", "6")}});
  Shared shared({});
  shared.index = KnowledgeIndex(with_replacements(trained, given), TokenizerKind::kIcu);
  Seen seen = shared.after({"Ash"});
  std::erase_if(seen.cells,
                [](const std::string& cell) { return cell.ends_with("=x") || cell.ends_with("=Ash"); });
  EXPECT_THAT(seen.cells, ElementsAre("tables.inns[0].price=5", "tables.parks[0].size=6",
                                      "tables.pubs[0].ale=3", "tables.hostels[0].price=4"));
  EXPECT_THAT(seen.facts, ElementsAre("triples[0]=new"));
  EXPECT_EQ(seen.text, "texts.Ash=Kept|.");
  EXPECT_THAT(seen.fields, ElementsAre("infoboxes.Ash.key=kept"));
  const KnowledgeStore& store = shared.index.store();
  EXPECT_EQ(store.place(store.row_lines[1]).file, "parks (2)");
  EXPECT_EQ(store.budget.rows, 7);
}

}  // namespace
}  // namespace polymath
