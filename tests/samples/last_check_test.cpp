#include "samples/last_check.hpp"

#include "common/text.hpp"
#include "tests/support.hpp"

namespace polymath {
namespace {

Context shop_context(std::string_view question) {
  return sample_of(
             dialogue_of(fmt::format(
                 R"({{"messages": [{{"role": "user", "content": "{}"}}, {{"role": "assistant", "content": "."}}],
    "knowledge": {{"tables": {{"pots": [{{"name": "Alder", "colour": "blue", "price": "38", "maker": "Oakum"}},
                                      {{"name": "Birch", "colour": "green", "maker": "Yarrow"}}]}},
                  "triples": [["Rovers", "age", "33"]]}}}})",
                 question)))
      .context;
}

/// A word after a star is copied from the cell or triple that holds it.
Answer answer_with(const Context& context, std::string_view words) {
  std::vector<OutputToken> tokens;
  Detokenized text;
  for (std::string_view word : split_on_blanks(words)) {
    Origin origin;
    if (word.starts_with('*')) {
      word.remove_prefix(1);
      const auto cell = std::ranges::find(context.cells, word,
                                          [&](const auto& each) { return context.spelling(each.value); });
      origin = cell != context.cells.end()
                   ? Origin{Origin::kCell, static_cast<int32_t>(cell - context.cells.begin())}
                   : Origin{Origin::kTriple, 0};
    }
    tokens.push_back({std::string(word), origin});
    const int32_t begin = count_of(text.text += text.text.empty() ? "" : " ");
    text.bytes.push_back({begin, count_of(text.text += word)});
  }
  return {context, tokens, text, false};
}

std::string fault_of(std::string_view question, std::string_view words) {
  const Context context = shop_context(question);
  return find_unsupported(answer_with(context, words), context, {}).value_or("");
}

TEST(LastCheck, PassesWhatTheSourcesHold) {
  EXPECT_EQ(fault_of("Alder?", "The *Alder costs *38 and is by *Oakum ."), "");
  EXPECT_EQ(fault_of("Colours?", "The *Alder is *blue and the *Birch is *green ."), "");
  EXPECT_EQ(fault_of("Colours?", "*Alder and *Birch are *blue and *green ."), "");
  EXPECT_EQ(fault_of("A green Alder under 40?", "No , the *Alder is not green , but it is under 40 ."), "");
  EXPECT_EQ(fault_of("How old are Rovers?", "They are *33 ."), "");
}

TEST(LastCheck, FindsANumberOrNameFromNowhere) {
  EXPECT_EQ(fault_of("How old are Rovers?", "They are 31 , I mean *33 ."), "31");
  EXPECT_EQ(fault_of("Alder?", "The *Alder is by Zorbl ."), "Zorbl");
}

TEST(LastCheck, FindsOneRowsNameWithAnothersValue) {
  EXPECT_EQ(fault_of("A green pot?", "Yes , the *Alder is a green pot ."), "green");
  EXPECT_EQ(fault_of("Birch?", "The *Birch costs *38 ."), "38");
  EXPECT_EQ(fault_of("How much is the Birch?", "It costs *38 ."), "38");
  EXPECT_EQ(fault_of("Colours?", "The *Alder is *blue and the *Birch is *blue ."), "blue");
  EXPECT_EQ(fault_of("Colours?", "*Alder and *Birch are *green and *blue ."), "green");
}

TEST(LastCheck, AProbeFillsOnlyTheEmptyCellsOfRowsThatAreStated) {
  const Context context = shop_context("Birch?");
  const Lexicon lexicon{.tags = Vocabulary({tag_of("pots", "name"), tag_of("pots", "price")})};
  EXPECT_FALSE(Probe::of(answer_with(context, "*Alder costs *38"), context, lexicon));
  const Probe probe =
      Probe::of(answer_with(context, "*Birch costs *Yarrow"), context, lexicon).value_or(Probe());
  ASSERT_THAT(probe.values, ElementsAre("388"));
  EXPECT_EQ(source_of(answer_with(probe.context, "*388").tokens[0].origin, probe.context),
            "tables.pots[1].price");
  EXPECT_TRUE(probe.is_taken_by(answer_with(probe.context, "*Birch costs *388")));
}

}  // namespace
}  // namespace polymath
