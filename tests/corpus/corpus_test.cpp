#include <fmt/ranges.h>

#include "corpus/lexicon_builder.hpp"
#include "corpus/retrieval.hpp"
#include "corpus/word_vectors.hpp"
#include "tests/random_dialogues.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Strings = std::vector<std::string>;

Strings words_of(const EncodedDialogue& dialogue, Span tokens) {
  Strings words;
  for (const auto& token : slice(dialogue.tokens, tokens)) words.emplace_back(dialogue.spelling(token.word));
  return words;
}

std::string cut(const std::string& text, const Strings& values = {},
                TokenizerKind kind = TokenizerKind::kIcu) {
  const auto dialogue = encoded(
      {.turns = {{.text = text}}, .knowledge = {.tables = {{"table", {{{"column", values}}}}}}}, kind);
  return fmt::format("{}", fmt::join(words_of(*dialogue, dialogue->turns[0].tokens), "|"));
}

/// All that a model may see of a sample, spelled out.
Strings input_of(const Sample& sample) {
  const EncodedDialogue& dialogue = *sample.dialogue;
  Strings seen;
  const auto add = [&](Span tokens) { seen.push_back(fmt::format("{}", words_of(dialogue, tokens))); };
  for (const auto& turn : slice(dialogue.turns, {0, sample.view.turn})) add(turn.tokens);
  for (const auto& text : slice(dialogue.texts, sample.view.text)) add(text.tokens);
  for (const auto& field : slice(dialogue.fields, sample.view.fields)) add(field.tokens);
  for (const auto& fact : slice(dialogue.facts, sample.view.facts))
    seen.push_back(fmt::format("{}:{}", fact.triple, dialogue.spelling(dialogue.copied_end(fact))));
  for (const auto& cell : slice(dialogue.cells, sample.view.cells))
    seen.push_back(tag_of(dialogue, cell).append(dialogue.spelling(cell.value)));
  return seen;
}

TEST(Jsonl, NumbersKeepTheirSpelling) {
  const JsonDocument json(
      R"({"a": 4.50, "b": -0, "c": [1e3, null, true], "d": null, "e": 123456789012345678901234})", "row");
  const std::vector<Attribute> expected = {
      {"a", {"4.50"}}, {"b", {"-0"}}, {"c", {"1e3", "true"}}, {"d", {}}, {"e", {"123456789012345678901234"}}};
  EXPECT_EQ(parse_attributes(json.root()), expected);
}

TEST(Jsonl, AnyDialogueReadsBackAsItWasWritten) {
  RandomDialogues dialogues(1);
  for (int round = 0; round < 300; ++round) {
    const Dialogue dialogue = dialogues.next();
    ASSERT_EQ(dialogue_of(format_dialogue(dialogue)), dialogue) << format_dialogue(dialogue);
  }
}

TEST(Jsonl, AnyCutLineIsRefusedWithItsPlace) {
  const std::string line = format_dialogue(RandomDialogues(2).next());
  for (size_t length = 0; length < line.size(); ++length) {
    ASSERT_THAT(refusal_of([&] { dialogue_of(line.substr(0, length)); }), HasSubstr("test.jsonl:1: "));
  }
}

TEST(Jsonl, SystemTurnsAndPeersAfterTheFirstAreSamples) {
  const auto dialogue = encoded(dialogue_of(R"({"id": "1", "turns": [{"speaker": "system", "text": "a"},
      {"speaker": "User", "text": "b"}, {"speaker": "system", "text": "c"}, {"text": "d"}]})"));
  ASSERT_EQ(dialogue->samples.size(), 2U);
  EXPECT_EQ(dialogue->samples[0].turn, 2);
  EXPECT_EQ(dialogue->samples[1].turn, 3);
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

TEST(Tokenizing, LosesNothingButSpaces) {
  RandomDialogues dialogues(3);
  for (int round = 0; round < 300; ++round) {
    const Dialogue dialogue = dialogues.next();
    const auto cut_up = encoded(dialogue, round % 2 == 0 ? TokenizerKind::kIcu : TokenizerKind::kWhitespace);
    for (size_t turn = 0; turn < dialogue.turns.size(); ++turn) {
      std::string text;
      for (const auto& token : slice(cut_up->tokens, cut_up->turns[turn].tokens)) {
        text.append(token.spaced != 0 ? " " : "").append(cut_up->spelling(token.word));
      }
      ASSERT_EQ(text, dialogue.turns[turn].text);
    }
  }
}

TEST(Retrieval, TakesTheLatestNameFirstAndCopiesTheUnnamedEnd) {
  const auto dialogue = encoded(dialogue_of(R"({"id": "1",
      "turns": [{"text": "Is Ash near OAK?"}, {"text": "Ask about Elm."}, {"text": "Fine."}],
      "knowledge": {"triples": [["Ash", "r", "Fir"], ["Yew", "r", "Oak"], ["Ash", "r", "Oak"], ["Elm", "r", "Box"], ["Box", "r", "Yew"]],
                    "texts": {"Ash": "ash text", "Oak": "oak text", "Elm": "elm text"},
                    "infoboxes": {"Ash": {"k": "ash value"}, "Box": {"k": "box value"}}}})"));
  const Strings first = input_of(sample_of(dialogue, 0));
  EXPECT_THAT(Strings(first.begin() + 1, first.end()),
              ElementsAre(R"(["oak", "text"])", R"(["ash", "value"])", "1:Yew", "2:Oak", "0:Fir"));
  const Strings second = input_of(sample_of(dialogue, 1));
  EXPECT_THAT(Strings(second.begin() + 2, second.end()),
              ElementsAre(R"(["elm", "text"])", R"(["ash", "value"])", "3:Box", "1:Yew", "2:Oak", "0:Fir"));
}

TEST(Retrieval, StopsAtTwoHundredTriples) {
  Dialogue dialogue{.turns = {{.text = "hub"}, {.text = "yes"}}};
  for (int triple = 0; triple < 300; ++triple)
    dialogue.knowledge.triples.push_back({"hub", "r", std::to_string(triple)});
  EXPECT_EQ(encoded(dialogue)->samples[0].facts.size(), kMostFacts);
}

TEST(Retrieval, ASampleSeesNothingOfItsResponseOrOfLaterTurns) {
  RandomDialogues dialogues(4);
  for (int round = 0; round < 500; ++round) {
    Dialogue dialogue = dialogues.next();
    const auto whole = encoded(dialogue);
    const size_t last = whole->samples.size() - 1 - round % whole->samples.size();
    dialogue.turns.resize(whole->samples[last].turn);
    dialogue.turns.push_back({.text = dialogues.phrase(0, 7), .knowledge = dialogues.knowledge()});
    ASSERT_EQ(input_of(sample_of(encoded(dialogue), last)), input_of(sample_of(whole, last)))
        << format_dialogue(dialogue);
  }
}

TEST(Vocabulary, KeepsTheCommonestOfTheWordsInEnoughDialogues) {
  LexiconBuilder builder({.vocabulary = 2, .min_dialogues = 2});
  for (const char* text : {"once once once once b a c", "a b b c", "<unk>"})
    builder.add(*encoded({.turns = {{.text = text}}}));
  EXPECT_THAT(builder.finish().words.words(), ElementsAre("b", "a"));
  EXPECT_EQ(Vocabulary({"<unk>"}).id("<unk>"), kSpecialWords);
}

TEST(Vocabulary, SpillingChangesNoCount) {
  WordCounter roomy;
  WordCounter cramped(5);
  Random random(5);
  for (int64_t use = 0; use < 5000; ++use) {
    const std::string word = std::to_string(random.below(1 + random.below(400)));
    for (WordCounter* counter : {&roomy, &cramped}) counter->add(word, 1 + use / 20);
  }
  const Strings expected = roomy.commonest(150, 9).words();
  EXPECT_EQ(expected.size(), 150U);
  EXPECT_EQ(cramped.commonest(150, 9).words(), expected);
}

std::string rejoined(const std::string& corpus_text, const std::string& value, const std::string& answer) {
  LexiconBuilder builder({});
  builder.add(*encoded({.turns = {{}, {.text = corpus_text}}}));
  const JsonDocument stored(builder.finish().to_json(), "lexicon");
  const Sample sample = sample_of(encoded(
      {.turns = {{.text = "X"}, {.text = answer}}, .knowledge = {.infoboxes = {{"X", {{"k", {value}}}}}}}));
  std::vector<Said> said;
  for (const auto& token : sample.response())
    said.push_back({std::string(sample.dialogue->spelling(token.word)), {}});
  return Lexicon::from_json(stored.root()).join(said, sample);
}

TEST(Spacing, FollowsTheCorpusAndKeepsCopiedValuesVerbatim) {
  for (const auto& [corpus, value, answer] : std::vector<std::array<std::string, 3>>{
           {R"(Yes, it is "open" (mostly) at 9. Why?)", "AB-12 / x",
            R"(No, try "that" (AB-12 / x) now. Good?)"},
           {"是的，门票是10元，电话010-6200。", "1小时 - 2小时", "大概1小时 - 2小时，ＯＫ，票价20元。"},
           {"yes , it is .", "z", "no , it is not ."}}) {
    EXPECT_EQ(rejoined(corpus, value, answer), answer);
  }
}

TEST(WordVectors, ReadWithOrWithoutAHeaderAndRefuseByLine) {
  const Scratch scratch;
  const auto read = [&](std::string_view text) {
    std::string seen;
    read_word_vectors(
        scratch.write("v.txt", text), [](std::string_view word) { return word != "skip"; },
        [&](std::string_view word, std::span<const float> vector) {
          seen += fmt::format("{}{}", word, vector);
        });
    return seen;
  };
  EXPECT_EQ(read("a 1 2\nskip 0 0\nb c 3 4e0\n"), "a[1, 2]b c[3, 4]");
  EXPECT_EQ(read("\xEF\xBB\xBF"
                 "2 2\r\na 1 2 \r\n\r\nb\t3\t4"),
            "a[1, 2]b[3, 4]");
  EXPECT_THAT(refusal_of([&] { read("a 1 2\nb 3\n"); }), HasSubstr("v.txt:2: expected a word and 2 numbers"));
  EXPECT_THAT(refusal_of([&] { read("a 1 2\nb 3 4 5\n"); }),
              HasSubstr("v.txt:2: expected a word and 2 numbers"));
  EXPECT_THAT(refusal_of([&] { read("a 1 nan\n"); }), HasSubstr("v.txt:1: 'nan' is not a finite number"));
  EXPECT_THAT(refusal_of([&] { read("3 2\na 1 2\n"); }), HasSubstr("cut short"));
}

}  // namespace
}  // namespace polymath
