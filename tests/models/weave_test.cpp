// The parts of Weave that need no tensors.
#include "models/weave/history.hpp"
#include "models/weave/trail.hpp"
#include "tests/support.hpp"

namespace polymath::weave {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

TEST(Shingles, MeasureOverlapWithOrWithoutSpaces) {
  Shingles text;
  text.add("the phone of no. 7 附近的酒店呢");
  EXPECT_EQ(text.overlap("phone"), Shingles::kAll);
  EXPECT_EQ(text.overlap("of"), Shingles::kAll);
  EXPECT_EQ(text.overlap("酒店"), Shingles::kAll);
  EXPECT_THAT(text.overlap("telephone"), testing::AllOf(testing::Gt(0), testing::Lt(Shingles::kAll)));
  EXPECT_EQ(text.overlap("address"), 0);
  EXPECT_EQ(text.overlap(""), 0);
}

class Inns : public testing::Test {
 protected:
  const Scene::Cell& cell(std::string_view value) const {
    return *std::ranges::find_if(scene.cells, [&](const Scene::Cell& one) { return spell(one) == value; });
  }
  std::string_view spell(const Scene::Entry& entry) const {
    return entry.word == Scene::kNone ? "" : sample.dialogue->spelling(entry.word);
  }

  std::vector<std::string_view> flagged(const Trail& trail, Flag flag) const {
    std::vector<int64_t> flags(scene.entries());
    trail.write_flags(flags);
    std::vector<std::string_view> words;
    for (int32_t entry = 0; entry < scene.entries(); ++entry) {
      if ((flags[entry] >> flag & 1) != 0) words.push_back(spell(scene.entry(entry)));
    }
    return words;
  }

  const Sample sample = sample_of(encoded(dialogue_of(R"({"id": "1",
      "turns": [{"speaker": "user", "text": "is old ash 50 to 90 , by Fort"}, {"speaker": "system", "text": "Elm"}],
      "knowledge": {"triples": [["Fort", "built", "1400"]],
                    "tables": {"inns": [{"name": "Old Ash", "price": 80, "near": ["Fort", "Pier", "Mill"]},
                                        {"name": "Elm", "price": 120}]}}})")));
  const Symbols symbols{{.words = Vocabulary({"is", "to", "Fort"}),
                         .tables = Vocabulary({"inns"}),
                         .tags = Vocabulary({"@inns.name", "@inns.price", "@inns.near"})}};
  const Scene scene{sample, symbols, Recipe()};
};

TEST_F(Inns, TriplesMakeARowAndAMissingColumnAnEmptyCell) {
  std::vector<std::string_view> values;
  values.reserve(scene.cells.size());
  for (const Scene::Cell& one : scene.cells) values.push_back(spell(one));
  EXPECT_THAT(values, ElementsAre("Fort", "1400", "Old Ash", "80", "Fort", "Pier", "Mill", "Elm", "120", ""));
  EXPECT_EQ(scene.rows.size(), 3U);
  EXPECT_FALSE(scene.cells.back().copyable);
}

TEST_F(Inns, ANameIsHeardInAnyLetterCaseAndAnAmountIsComparedWithARange) {
  EXPECT_THAT(cell("Old Ash").clues.symbols(), Contains(Symbols::clue(Clue::kMentioned, 1)));
  EXPECT_EQ(spell(scene.tokens.at(cell("Old Ash").mention)), "ash");
  EXPECT_THAT(cell("Elm").clues.symbols(), Contains(Symbols::clue(Clue::kMentioned, 0)));
  const int32_t inside = Symbols::clue(Clue::kRange, 2);
  EXPECT_THAT(cell("80").clues.symbols(), Contains(inside));
  EXPECT_THAT(cell("120").clues.symbols(), Not(Contains(inside)));
}

TEST_F(Inns, AValueIsCopiedFromKnowledgeEvenIfTheVocabularyAndTheHistoryHaveIt) {
  EXPECT_GE(cell("Fort").choice, symbols.lexicon().words.size());
  EXPECT_EQ(scene.tokens.back().choice, cell("Fort").choice);
  EXPECT_FALSE(scene.tokens.back().copyable);
}

TEST_F(Inns, TheTrailFollowsAListAndAPhrase) {
  Trail trail(scene);
  EXPECT_THAT(flagged(trail, kSameRow), IsEmpty());
  trail.say(cell("Old Ash").choice);
  trail.say(cell("Fort").choice);
  EXPECT_THAT(flagged(trail, kSameRow), ElementsAre("Old Ash", "80", "Fort", "Pier", "Mill"));
  EXPECT_THAT(flagged(trail, kNextInList), ElementsAre("Pier"));
  EXPECT_THAT(trail.clues().symbols(), Contains(Symbols::clue(Clue::kListLeft, 2)));
  trail.say(scene.tokens[1].choice);
  trail.say(scene.tokens[2].choice);
  EXPECT_THAT(flagged(trail, kFollowsTwo), ElementsAre("ash"));
}

}  // namespace
}  // namespace polymath::weave
