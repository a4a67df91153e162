#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "samples/conversation.hpp"
#include "samples/lexicon_builder.hpp"
#include "tests/contexts.hpp"
#include "text/values.hpp"

namespace polymath {
namespace {

std::string cut(const std::string& text, const Strings& values = {},
                TokenizerKind kind = TokenizerKind::kIcu) {
  Strings words;
  for (const auto& token :
       sample_of(talk({"", text}, {.tables = {{"table", {{{"column", values}}}}}}), 0, {kind})
           .response.tokens)
    words.push_back(token.text);
  return fmt::format("{}", fmt::join(words, "|"));
}

TEST(Samples, AreTheAssistantsAndPeersTurnsAfterTheFirstSpokenOne) {
  const Dialogue dialogue{.turns = {{Role::kSystem, "prompt"},
                                    {Role::kAssistant, "a"},
                                    {Role::kUser, "b"},
                                    {Role::kTool, "{}"},
                                    {Role::kAssistant, "c"},
                                    {Role::kPeer, "d"}}};
  ASSERT_EQ(encoded(dialogue).retrievals.size(), 2U);
  const auto [context, response] = sample_of(dialogue, 0);
  EXPECT_EQ(response.text, "c");
  EXPECT_EQ(context.turn(), 2);
  EXPECT_THAT(Seen(context).history, ElementsAre("turns[0]=a", "turns[1]=b"));
  EXPECT_EQ(sample_of(dialogue, 1).context.turn(), 3);
}

TEST(Tokenizing, ValuesStayWholeLongestFirst) {
  EXPECT_EQ(cut("Try the Red Bay Inn, today.", {"Red Bay", "Red Bay Inn"}), "Try|the|Red Bay Inn|,|today|.");
  EXPECT_EQ(cut("可以玩1小时 - 2小时。", {"1小时 - 2小时"}), "可以|玩|1小时 - 2小时|。");
  EXPECT_EQ(cut("Red Bay's inn", {"Red Bay"}), "Red Bay|'s|inn");
  EXPECT_EQ(cut("4.5，100元", {"4.5", "100"}), "4.5|，|100|元");
}

TEST(Tokenizing, NeverInsideALongerNumberOrWord) {
  EXPECT_EQ(cut("750 75元 3.75 75.5 1,750 75.", {"75"}), "750|75|元|3.75|75.5|1,750|75|.");
  EXPECT_EQ(cut("dinner inn_keeper", {"inn"}), "dinner|inn_keeper");
  EXPECT_EQ(cut("但是", {"是"}), "但是");
}

TEST(Tokenizing, WhitespaceKeepsTheGivenCuts) {
  EXPECT_EQ(cut(" 北京大学\u3000is in\tRed Bay . ", {"北京", "Red Bay"}, TokenizerKind::kWhitespace),
            "北京大学|is|in|Red Bay|.");
}

TEST(Tokenizing, TokensAndGapsAddUpToTheTextButForTheSpellingOfValues) {
  RandomDialogues dialogues(3);
  for (int round = 0; round < 300; ++round) {
    const Dialogue dialogue = dialogues.next();
    const EncodedDialogue whole =
        encoded(dialogue, {round % 2 == 0 ? TokenizerKind::kIcu : TokenizerKind::kWhitespace});
    const Context context = context_of(whole, count_of(whole.retrievals) - 1, nullptr);
    for (size_t turn = 0; turn < context.turns.size(); ++turn) {
      std::string text;
      const auto* token = whole.tokens.data() + whole.turns[turn].tokens.begin;
      for (const auto [word, gap] : context.tokens_of(context.turns[turn].text)) {
        const std::string_view written = whole.written(whole.turns[turn], *token++);
        ASSERT_TRUE(Statement(context.spelling(word)).holds(written))
            << written << " is read as " << context.spelling(word);
        text.append(context.spelling(gap)).append(written);
      }
      ASSERT_EQ(text, dialogue.turns[turn].text);
      ASSERT_EQ(context.spelling(context.turns[turn].text.written), text);
    }
  }
}

TEST(Context, HoldsNothingOfItsResponseOrOfLaterTurns) {
  RandomDialogues source(4);
  for (int round = 0; round < 500; ++round) {
    const Encoding encoding =
        round % 2 == 0 ? Encoding() : sharing(knowledge_to_share(source), {.rows = 1, .cells = 4});
    Dialogue dialogue = source.next();
    const auto index = static_cast<int32_t>(round / 2 % encoded(dialogue).retrievals.size());
    const Context context = sample_of(dialogue, index, encoding).context;
    dialogue.turns.resize(context.turn());
    dialogue.turns.push_back({.text = source.phrase(0, 7), .knowledge = source.knowledge()});
    const Context other = sample_of(dialogue, index, encoding).context;
    ASSERT_EQ(Seen(other), Seen(context)) << format_dialogue(dialogue);
    ASSERT_EQ(other.strings.bytes, context.strings.bytes);
  }
}

TEST(Context, HoldsTheEndOfALongHistoryAndCitesItsTurnsByNumber) {
  const Context context = sample_of(talk(Strings(4000, "one two three four")), -1).context;
  EXPECT_EQ(context.tokens.size(), 4096U);
  EXPECT_EQ(Seen(context).history.back(), "turns[3998]=one two three four");
}

TEST(Conversation, GivesTheContextsThatTheWholeDialogueWould) {
  RandomDialogues source(5);
  for (int round = 0; round < 300; ++round) {
    const Encoding encoding = sharing(knowledge_to_share(source), {.rows = 1, .cells = 4});
    Tokenizer tokenizer(encoding.tokenizer);
    const Dialogue dialogue = source.next();
    Conversation conversation(encoding, tokenizer);
    conversation.add(dialogue.knowledge);
    int32_t sample = 0;
    for (size_t index = 0; index < dialogue.turns.size(); ++index) {
      Turn turn = dialogue.turns[index];
      if (dialogue.is_sample(index)) {
        ASSERT_EQ(Seen(conversation.context()), Seen(sample_of(dialogue, sample++, encoding).context));
        if (turn.role == Role::kAssistant) conversation.add_answer("red bay, to be replaced");
      }
      conversation.add(Turn{Role::kTool, "{}"});
      const Knowledge later = std::exchange(turn.knowledge, {});
      conversation.add(turn);
      conversation.add(later);
    }
    ASSERT_EQ(conversation.turns(), dialogue.turns.size());
  }
}

TEST(Answer, CitesEachFactsFileAndLine) {
  const Encoding encoding = sharing({.texts = {{"Ash", "Built in 1400.\nIt stands."}}, .tables = {inns(2)}});
  EncodedDialogue dialogue =
      encoded(talk({"Is Ash near Oak1 Inn?", ""}, {.triples = {{"Ash", "near", "Bay"}}}), encoding);
  dialogue.file = "log.jsonl";
  dialogue.line = 7;
  const Context context = context_of(dialogue, 0, encoding.shared_store());
  const std::vector<OutputToken> tokens = {{"Bay", {Origin::kTriple}},
                                           {"in", {Origin::kPassage}},
                                           {"1400", {Origin::kPassage}},
                                           {"near", {Origin::kTurn}},
                                           {"101", {Origin::kCell, 3}}};
  const Answer answer(context, tokens,
                      {"Bay in 1400 near 101", {{0, 3}, {4, 6}, {7, 11}, {12, 16}, {17, 20}}}, false);
  Strings cited;
  for (const auto& [text, source, evidence, file, line, is_input] : answer.citations)
    cited.push_back(fmt::format("{} <- {} {}:{} {}", text, source, file, line, evidence));
  EXPECT_THAT(cited, ElementsAre("Bay <- triples[0] log.jsonl:7 Ash | near | Bay",
                                 "in 1400 <- texts.Ash texts:3 Built in 1400.\nIt stands.",
                                 "101 <- tables.inns[1].price inns:2 name: Oak1 Inn | area: south | colour: "
                                 "green | price: 101 | rating: 1.1"));
}

TEST(Vocabulary, KeepsTheCommonestOfTheWordsInEnoughDialogues) {
  LexiconBuilder builder({}, {.words = 2, .min_dialogues = 2});
  for (const char* text : {"once once once once b a c", "a b b c", "<unk>"})
    builder.add(encoded({.turns = {{.text = text}}}));
  EXPECT_THAT(builder.finish().words.words(), ElementsAre("b", "a"));
  EXPECT_EQ(Vocabulary({"<unk>"}).id("<unk>"), kSpecialWords);
}

}  // namespace
}  // namespace polymath
