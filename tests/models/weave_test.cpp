// The parts of Weave that need no tensors.
#include "models/history.hpp"
#include "models/weave/copy_state.hpp"
#include "tests/support.hpp"

namespace polymath::weave {
namespace {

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
  const EncoderInput::Cell& cell(std::string_view value) const {
    return *std::ranges::find_if(input.cells,
                                 [&](const EncoderInput::Cell& one) { return spell(one) == value; });
  }
  std::string_view spell(const EncoderInput::Entry& entry) const {
    return entry.word == EncoderInput::kNone ? "" : sample.context.spelling(entry.word);
  }

  std::vector<std::string_view> flagged(const CopyState& state, Flag flag) const {
    std::vector<int64_t> flags(input.entries());
    state.write_flags(flags);
    std::vector<std::string_view> words;
    for (int32_t entry = 0; entry < input.entries(); ++entry) {
      if ((flags[entry] >> flag & 1) != 0) words.push_back(spell(input.entry(entry)));
    }
    return words;
  }

  const Sample sample = sample_of(dialogue_of(R"({"id": "1",
      "turns": [{"speaker": "user", "text": "is old ash 50 to 90 , by Fort"}, {"speaker": "system", "text": "Elm"}],
      "knowledge": {"triples": [["Fort", "built", "1400"]],
                    "tables": {"inns": [{"name": "Old Ash", "price": 80, "near": ["Fort", "Pier", "Mill"]},
                                        {"name": "Elm", "price": 120}]}}})"));
  const Symbols symbols{{.words = Vocabulary({"is", "to", "Fort"}),
                         .tables = Vocabulary({"inns"}),
                         .tags = Vocabulary({"@inns.name", "@inns.price", "@inns.near"})}};
  const EncoderInput input{sample.context, symbols, Config()};
};

TEST_F(Inns, TriplesMakeARowAndAMissingColumnAnEmptyCell) {
  std::vector<std::string_view> values;
  values.reserve(input.cells.size());
  for (const EncoderInput::Cell& one : input.cells) values.push_back(spell(one));
  EXPECT_THAT(values, ElementsAre("Fort", "1400", "Old Ash", "80", "Fort", "Pier", "Mill", "Elm", "120", ""));
  EXPECT_EQ(input.rows.size(), 3U);
  EXPECT_FALSE(input.cells.back().copyable);
}

TEST_F(Inns, ANameIsMatchedInAnyLetterCaseAndAnAmountIsComparedWithARange) {
  EXPECT_THAT(cell("Old Ash").features.symbols(), Contains(Symbols::feature(Feature::kMentioned, 1)));
  EXPECT_EQ(spell(input.tokens.at(cell("Old Ash").mention)), "ash");
  EXPECT_THAT(cell("Elm").features.symbols(), Contains(Symbols::feature(Feature::kMentioned, 0)));
  const int32_t inside = Symbols::feature(Feature::kRange, 2);
  EXPECT_THAT(cell("80").features.symbols(), Contains(inside));
  EXPECT_THAT(cell("120").features.symbols(), Not(Contains(inside)));
}

TEST_F(Inns, AValueIsCopiedFromKnowledgeEvenIfTheVocabularyAndTheHistoryHaveIt) {
  EXPECT_GE(cell("Fort").output_id, symbols.lexicon().words.size());
  EXPECT_EQ(input.tokens.back().output_id, cell("Fort").output_id);
  EXPECT_FALSE(input.tokens.back().copyable);
}

TEST_F(Inns, TheCopyStateFollowsAListAndAPhrase) {
  CopyState state(input);
  EXPECT_THAT(flagged(state, kSameRow), IsEmpty());
  state.append(cell("Old Ash").output_id);
  state.append(cell("Fort").output_id);
  EXPECT_THAT(flagged(state, kSameRow), ElementsAre("Old Ash", "80", "Fort", "Pier", "Mill"));
  EXPECT_THAT(flagged(state, kNextInList), ElementsAre("Pier"));
  EXPECT_THAT(state.features().symbols(), Contains(Symbols::feature(Feature::kListLeft, 2)));
  state.append(input.tokens[1].output_id);
  state.append(input.tokens[2].output_id);
  EXPECT_THAT(flagged(state, kFollowsTwo), ElementsAre("ash"));
}

}  // namespace
}  // namespace polymath::weave
