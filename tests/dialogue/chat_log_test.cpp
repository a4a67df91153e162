#include <fmt/ranges.h>

#include <map>
#include <set>

#include "common/hash.hpp"
#include "dialogue/corpus.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

using testing::Pair;

TEST(Messages, EachWithTextBecomesATurn) {
  const Dialogue log = dialogue_of(R"({"id": 7, "model": "m", "metadata": {"a": [1]}, "messages": [
      {"role": "system", "content": "Be brief."},
      {"role": "User", "time": 1.5, "entities": [{"kind": "inn"}],
       "content": [{"type": "text", "text": "Price"}, {"type": "image_url", "image_url": {}}, "of Alder?"]},
      {"role": "assistant", "content": null, "tool_calls": [{}]},
      {"role": "assistant", "tool_calls": [{}]},
      {"role": "tool", "content": {"price": 5}, "knowledge": {"triples": [["Alder", "price", 5]]}},
      {"role": "user", "content": [{"type": "tool_result", "content": "5"}]},
      {"role": "ASSISTANT", "content": "It is 5.", "entities": [5]},
      {"role": "assistant", "content": " "}]})");
  const std::vector<Turn> expected = {
      {Role::kSystem, "Be brief."},
      {.role = Role::kUser, .text = "Price\nof Alder?", .knowledge = {.triples = {{"Alder", "price", "5"}}}},
      {Role::kTool, R"({"price": 5})"},
      {Role::kAssistant, "It is 5.", Strings{"5"}}};
  EXPECT_EQ(log, (Dialogue{"7", expected}));
}

TEST(Messages, WhatWouldBeLostIsRefused) {
  const auto refusal = [](std::string_view json) { return refusal_of([&] { dialogue_of(json); }); };
  EXPECT_THAT(refusal(R"({"messages": [{"role": "asistant", "content": "a"}]})"),
              HasSubstr("messages[0].role: must be 'user'"));
  EXPECT_THAT(refusal(R"({"messages": [{"role": "user", "text": "a"}]})"),
              HasSubstr("the key 'content' is missing"));
  EXPECT_THAT(refusal(R"({"messages": [{"role": "user", "content": {"parts": []}}]})"),
              HasSubstr("the key 'text' is missing"));
  EXPECT_THAT(refusal(R"({"role": "user", "content": "a"})"), HasSubstr("a line is a whole dialogue"));
}

/// A line whose every turn is the topic's number.
std::string chat(int64_t topic, int64_t exchanges = 1) {
  const std::string exchange =
      fmt::format(R"({{"role": "user", "content": {0}}}, {{"role": "assistant", "content": {0}}})", topic);
  return fmt::format("{{\"messages\": [{}]}}\n", fmt::join(std::vector(exchanges, exchange), ", "));
}

std::string chats(int64_t first, int64_t count) {
  std::string lines;
  for (int64_t topic = first; topic < first + count; ++topic) lines += chat(topic);
  return lines;
}

struct Drawn {
  explicit Drawn(const Corpus& corpus) {
    for (const std::string_view split : kSplits) {
      DialogueReader reader(corpus.split(split));
      while (const auto line = reader.next()) {
        const Dialogue dialogue = line->parse();
        ++sizes[split];
        ids.insert(dialogue.id);
        if (!dialogue.turns.empty()) splits_of_topic[dialogue.turns[0].text].insert(split);
      }
    }
  }

  std::map<std::string_view, int64_t> sizes;
  std::map<std::string, std::set<std::string_view>> splits_of_topic;
  std::set<std::string> ids;
};

auto has_sizes(int64_t train, int64_t valid, int64_t test) {
  return ElementsAre(Pair("test", test), Pair("train", train), Pair("valid", valid));
}

TEST(Split, LosesNothingKeepsCopiesTogetherAndIgnoresTheOrderOfLines) {
  const Scratch scratch;
  for (int64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    std::vector<std::string> lines(random.below(3), chat(0, 0));
    for (int64_t topic = 3 + random.below(40); topic > 0; --topic) {
      for (int64_t copies = 1 + random.below(3); copies > 0; --copies)
        lines.push_back(chat(topic, 1 + random.below(3)));
    }
    const auto draw = [&] {
      random.shuffle(lines);
      return Drawn(Corpus(scratch.write("log.jsonl", fmt::format("{}", fmt::join(lines, ""))), seed));
    };
    const Drawn drawn = draw();
    ASSERT_EQ(drawn.ids.size(), lines.size());
    ASSERT_EQ(drawn.sizes.size(), kSplits.size());
    for (const auto& [topic, splits] : drawn.splits_of_topic) ASSERT_EQ(splits.size(), 1) << topic;
    ASSERT_EQ(draw().splits_of_topic, drawn.splits_of_topic);
  }
}

TEST(Split, TakesTenthsByTheSeedAndMovesLittleAsALogGrows) {
  const Scratch scratch;
  const Path log = scratch.write("log.jsonl", chats(0, 200));
  Drawn drawn{Corpus(log)};
  EXPECT_THAT(drawn.sizes, has_sizes(160, 20, 20));
  EXPECT_NE(Drawn(Corpus(log, 2)).splits_of_topic, drawn.splits_of_topic);
  const Drawn grown{Corpus(scratch.write("log.jsonl", chats(0, 201)))};
  std::erase_if(drawn.splits_of_topic,
                [&](const auto& topic) { return grown.splits_of_topic.at(topic.first) == topic.second; });
  EXPECT_LE(drawn.splits_of_topic.size(), 2);
}

TEST(Split, DrawsOnlyWhatAFolderLacks) {
  const Scratch scratch;
  const auto sizes = [&] { return Drawn(Corpus(scratch.path())).sizes; };
  EXPECT_THAT(refusal_of(sizes), HasSubstr("holds no .jsonl file"));
  const Path may = scratch.write("may.jsonl", chats(0, 20));
  const Path june = scratch.write("june.JSONL", chats(20, 10));
  EXPECT_THAT(sizes(), has_sizes(24, 3, 3));
  EXPECT_THAT(Drawn(Corpus(scratch.path())).ids, testing::IsSupersetOf({"may#1", "june#10"}));
  rename(june, scratch.path() / "test.jsonl");
  EXPECT_THAT(refusal_of(sizes), HasSubstr("no train.jsonl"));
  rename(may, scratch.path() / "train.jsonl");
  EXPECT_THAT(sizes(), has_sizes(18, 2, 10));
  const Path other = scratch.write("eval.jsonl", chats(30, 5));
  EXPECT_THAT(refusal_of(sizes), HasSubstr("eval.jsonl: would be left out"));
  rename(other, scratch.path() / "Dev.jsonl");
  scratch.write("answers.jsonl", "not dialogues");
  EXPECT_THAT(sizes(), has_sizes(20, 5, 10));
}

TEST(Split, RefusesTooFewDialoguesAndARepeatedId) {
  const Scratch scratch;
  const auto refusal = [&](const std::string& lines) {
    return refusal_of([&] { Drawn(Corpus(scratch.write("log.jsonl", lines))); });
  };
  EXPECT_THAT(refusal(chats(0, 2) + chats(0, 2)), HasSubstr("at least 3 different dialogues"));
  const std::string named = "{\"id\": 1, \"messages\": []}\n";
  EXPECT_THAT(refusal(named + chats(0, 9) + named),
              HasSubstr("log.jsonl:11: the id '1' is repeated from line 1"));
}

}  // namespace
}  // namespace polymath
