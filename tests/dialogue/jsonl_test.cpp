#include "tests/random_dialogues.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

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

}  // namespace
}  // namespace polymath
