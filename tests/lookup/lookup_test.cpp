#include <pmmintrin.h>

#include <algorithm>
#include <numeric>

#include "common/hash.hpp"
#include "tests/lookup/desks.hpp"

namespace polymath::lookup {
namespace {

const Desk& boats() {
  static const auto kDesk = desk_of(boat_files());
  return *kDesk;
}

std::string said(std::string_view lookup, std::string_view question = "") {
  return run(boats(), lookup, question).wording.text();
}

std::optional<Abstention> why(std::string_view lookup, std::string_view question = "") {
  return run(boats(), lookup, question).abstention();
}

TEST(Lookups, StateCellsInSentences) {
  EXPECT_EQ(said("show price & colour | Sea Otter"), "Sea Otter costs £12.50 and is red.");
  EXPECT_EQ(said("show cost | B02 + white & yacht"),
            "Sea Swift costs £40.00. Sorry, the price of Jewellery Box Express is not listed.");
  EXPECT_EQ(said("check colour = red | Tern"), "No. Tern is green.");
  EXPECT_EQ(said("check toilet = yes | Marlowick"), "Yes. Marlowick has a toilet.");
  EXPECT_EQ(said("check price <= 40 | Sea Swift"), "Yes. Sea Swift costs £40.00.");
  EXPECT_EQ(said("check colour = crimson | Sea Otter"), "Sea Otter is red.");
}

TEST(Lookups, Compute) {
  EXPECT_EQ(said("count | blue & boats"), "There are 2 boats in blue.");
  EXPECT_EQ(said("list | canoes"), "There are 2 canoes: Sea Otter and Tern.");
  EXPECT_EQ(said("highest price | yachts"),
            "Of the yachts, Marlowick has the higher price, at £210.00. That leaves out any whose price is "
            "not listed.");
  EXPECT_THAT(said("lowest price"), HasSubstr("Sea Otter and Tern have the lowest price, at £12.50."));
  EXPECT_EQ(said("total price | Tern + Sea Swift"), "The total price of Sea Swift and Tern is £52.50.");
  EXPECT_THAT(said("difference price | Tern + Sea Swift"), HasSubstr("is £27.50."));
  EXPECT_THAT(said("average weight | canoes"), HasSubstr("is 19 kg."));
  EXPECT_EQ(said("highest weight | Tern", "The most that Tern weighs?"), "Tern weighs 20 kg.");
  EXPECT_EQ(why("highest weight | Tern", "Is Tern heavier than a gull?"), Abstention::kNotSure);
  EXPECT_THAT(said("count colour | canoes"), HasSubstr("2 colours: red and green"));
}

TEST(Lookups, CompareUnitsTimesAndTheItemsOfLists) {
  EXPECT_THAT(said("highest weight | Sea Swift + Marlowick"), HasSubstr("Marlowick has the higher weight"));
  EXPECT_THAT(said("list | weight < 19000", "anything under 19000 grams?"), HasSubstr(": Sea Otter."));
  EXPECT_EQ(why("list | weight < 3", "anything under 3 litres?"), Abstention::kNotSure);
  EXPECT_THAT(said("list | start time > 2", "after 2 pm"), HasSubstr(": Sea Swift and Marlowick."));
  EXPECT_THAT(said("count | map"), HasSubstr("There are 3 "));
  EXPECT_THAT(said("check radio = yes | Tern"), HasSubstr("No."));
}

TEST(Lookups, StateNothingFalseOfUntidyCells) {
  const auto desk =
      desk_of({{"houses.csv",
                "name,type,colour,rent,gluten_free,rule,grade,price/kg\n"
                "Ash,house,blue,25,yes,non-smoking,B,2\nElm,flat,light blue,10-15,?,non-smoking,B-,3\n"
                "Fir,flat,\"red, blue\",30,no,quiet,A,4\nOak,barn,n/a,40,no,quiet,A,5\n"}});
  const auto text = [&](std::string_view lookup) { return run(*desk, lookup).wording.text(); };
  EXPECT_THAT(text("count | blue"), HasSubstr("There are 3 "));
  EXPECT_THAT(text("count | properties"), HasSubstr("There are 4 "));
  EXPECT_THAT(text("list | grade = B"), HasSubstr(": Ash."));
  EXPECT_THAT(text("list | rent < 20"), HasSubstr("leaves out any whose rent is not one plain figure"));
  EXPECT_EQ(text("check rule = smoking | Ash"), "The rule of Ash is non-smoking.");
  EXPECT_EQ(text("show price per kg | Ash"), "The price per kg of Ash is 2.");
  for (const char* lookup :
       {"check gluten = yes | Ash", "check gluten free = yes | Elm", "check colour = red | Oak"})
    EXPECT_TRUE(run(*desk, lookup).abstention()) << lookup;
}

TEST(Lookups, ASignIsPartOfAValue) {
  const auto desk = desk_of({{"wells.csv", "name,salinity\nAsh,<5\nElm,>5\nFir,<5\nOak,fresh\n"}});
  EXPECT_EQ(run(*desk, "count salinity").wording.text(), "The wells come in 3 salinities: <5, >5 and fresh.");
}

TEST(Lookups, AnOrdinalIsOneOfTheRowsThatWereNamed) {
  const auto turns = std::to_array<Question::Utterance>({{true, "Tern?"},
                                                         {false, "It is green."},
                                                         {true, "And Marlowick?"},
                                                         {false, "Marlowick is blue."},
                                                         {true, "The first one?"}});
  const auto text = [&](std::string_view lookup) {
    return boats().run(lookup_of(lookup), {boats().catalogue, turns}).wording.text();
  };
  EXPECT_EQ(text("show price | first"), "Tern costs £12.50.");
  EXPECT_EQ(text("show price | last"), "Marlowick costs £210.00.");
  EXPECT_THAT(text("show price | third"), HasSubstr("not sure"));
}

TEST(Lookups, FollowLinksByIdInBothDirections) {
  EXPECT_THAT(said("show phone | Tern"), HasSubstr("Northwick can be reached on 01632 960001."));
  EXPECT_THAT(said("list | Eel Quay"), HasSubstr("Sea Swift and Marlowick"));
  EXPECT_THAT(said("count | boats & fuel = yes"), HasSubstr("There are 3 boats"));
  EXPECT_EQ(said("count | harbours"), "There are 2 harbours.");
}

TEST(Lookups, ReachTriplesAndInfoboxes) {
  const auto desk =
      desk_of({{"triples.csv",
                "Dawn Tide,studio,Gullworks\nDusk Road,studio,Gullworks\nGullworks,city,Tollmere\n"
                "Dawn Tide,year,1999\nDusk Road,year,2004\n"},
               {"boxes.json", R"([{"name": "Twin Oaks", "city": "Aldham", "wifi": true},
                                                {"name": "Twin Oaks", "city": "Berwood", "wifi": false}])"}});
  EXPECT_THAT(run(*desk, "show city @ studio | Dusk Road").wording.text(),
              HasSubstr("Gullworks is at Tollmere"));
  EXPECT_EQ(run(*desk, "show city | Dusk Road").abstention(), Abstention::kEmptyCell);
  EXPECT_THAT(run(*desk, "lowest year | Gullworks").wording.text(),
              HasSubstr("Dawn Tide has the lower year"));
  EXPECT_EQ(run(*desk, "check wifi = yes | Twin Oaks & Berwood").wording.text(),
            "No. Twin Oaks does not have wifi.");
  EXPECT_EQ(run(*desk, "show wifi | Twin Oaks").wording.text(),
            "Do you mean Twin Oaks (Aldham) or Twin Oaks (Berwood)?");
}

TEST(Lookups, MatchMisspeltPartialAndPluralNamesButNoOther) {
  for (const char* name : {"marlowicks", "Marlowik", "Marlwoick", "Marlewick", "MARLOWICK", "the Marlowick"})
    EXPECT_EQ(said(fmt::format("show colour | {}", name)), "Marlowick is blue.") << name;
  for (const char* name : {"jewelry box express", "Jewellery Box", "box"})
    EXPECT_EQ(said(fmt::format("show colour | {}", name)), "Jewellery Box Express is white.") << name;
  for (const char* name :
       {"Marlowich", "Barlowick", "Merlowick", "Sea Lion", "B06", "Turn", "purple & canoe", "red & yacht"})
    EXPECT_EQ(why(fmt::format("show price | {}", name)), Abstention::kNoSuchThing) << name;
  EXPECT_EQ(said("show price | Sea"), "Do you mean Sea Otter or Sea Swift?");
  EXPECT_EQ(said("show price | Tern", "How much is the Tern Deluxe?"),
            R"(Sorry, I could not find "Tern Deluxe".)");
}

TEST(Lookups, SayWhyThereIsNoAnswer) {
  EXPECT_EQ(why("show warranty | Tern"), Abstention::kNoSuchColumn);
  EXPECT_EQ(why("show price | B04"), Abstention::kEmptyCell);
  EXPECT_EQ(why("check price < 5 | B04"), Abstention::kEmptyCell);
  EXPECT_EQ(why("lowest price | B04 + Tern"), Abstention::kEmptyCell);
  EXPECT_EQ(why("read", "Who won?"), Abstention::kOffTopic);
  EXPECT_EQ(why("count | canoes", "How many red canoes?"), Abstention::kNotSure);
  EXPECT_EQ(why("count | canoes", "How many canoes under 10?"), Abstention::kNotSure);
  EXPECT_EQ(why("count | canoe", "How many canoes?"), std::nullopt);
  EXPECT_EQ(why("total price | Tern + Tern"), Abstention::kNotSure);
}

TEST(Lookups, DeclineAColumnThatTheQuestionMisses) {
  for (const char* question :
       {"How heavy is the anchor of the Tern?", "How stable is Tern?", "How many litres is Tern?",
        "How heavy is luggage for Tern?", "Who built Tern?"})
    EXPECT_EQ(why("show weight | Tern", question), Abstention::kNoSuchColumn) << question;
  for (const char* question :
       {"How heavy is the Tern?", "What is the full weight of the Tern?", "What about Tern?",
        "How many kilos is Tern?", "I like the look of the Tern. How heavy is it?",
        "What is the weight limit of Tern?", "When you can, give me the weight of Tern",
        "My aunt, who rows, asks for the mass of Tern"})
    EXPECT_EQ(said("show weight | Tern", question), "Tern weighs 20 kg.") << question;
}

TEST(Lookups, ACountOfOneNamedThingIsItsStock) {
  const auto desk =
      desk_of({{"equipment.csv", "name,stock,teeth,fits in car\nBow Saw,4,20,yes\nMachine Vice,2,0,no\n"}});
  const auto text = [&](std::string_view lookup, std::string_view question) {
    return run(*desk, lookup, question).wording.text();
  };
  EXPECT_EQ(text("count | bow saws", "How many bow saws are there?"), "Bow Saw has 4 in stock.");
  EXPECT_THAT(text("count | Bow Saw", "How many teeth has the Bow Saw?"), HasSubstr("not sure"));
  EXPECT_EQ(text("count | tools", "How many tools?"), "There are 2 items.");
  EXPECT_EQ(text("show fits in car | Bow Saw", "Bow Saw?"), "Bow Saw fits in car.");
}

TEST(Lookups, ZeroIsNotOverZeroWhereSubnormalsAreFlushed) {
  const auto desk = desk_of({{"pots.csv", "name,stock\nAsh,0\nElm,3\nFir,-1\n"}});
  const unsigned modes = _mm_getcsr();
  _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
  EXPECT_THAT(run(*desk, "list | stock = yes").wording.text(), testing::EndsWith(": Elm."));
  EXPECT_THAT(run(*desk, "list | stock < 0").wording.text(), testing::EndsWith(": Fir."));
  _mm_setcsr(modes);
}

TEST(Lookups, ReadOnlyAboutTheSubjectThatWasAsked) {
  const Reader built = [](std::string_view /*question*/, std::span<const int32_t> among) {
    std::vector<int32_t> found;
    std::ranges::copy_if(among, std::back_inserter(found), [](int32_t each) {
      return boats().pages.text_of(each).starts_with("It was built");
    });
    return found;
  };
  EXPECT_EQ(run(boats(), "read | eel quay", "", built).wording.text(), "Eel Quay: It was built in 1921.");
  EXPECT_THAT(run(boats(), "show year @ harbour | Tern", "", built).wording.text(),
              HasSubstr("Northwick: It was built in 1890."));
  EXPECT_TRUE(run(boats(), "read | Southwick", "", built).abstention());
  EXPECT_TRUE(run(boats(), "show warranty | Tern", "", built).abstention());
  EXPECT_EQ(run(boats(), "lowest year | Eel Quay + Northwick", "", built).wording.text(),
            "That is Northwick. It was built in 1890.");
}

TEST(Lookups, AComputedAnswerCitesItsLookupAndRows) {
  const Sample asked = sample_of(dialogue_of(
      R"({"messages": [{"role": "user", "content": "?"}, {"role": "assistant", "content": "."}]})"));
  Tokenizer tokenizer(TokenizerKind::kIcu);
  const Answer answer =
      run(boats(), "count | blue").to_answer(asked.context, *boats().store, "count | blue", tokenizer);
  EXPECT_THAT(answer.sources, Contains("lookup"));
  ASSERT_EQ(answer.citations.size(), 3);
  EXPECT_EQ(answer.citations[0].evidence, "count | blue (2 rows)");
  EXPECT_EQ(answer.citations[2].source, "tables.boats[2].name");
  EXPECT_EQ(answer.citations[2].line, 4);
  EXPECT_THAT(answer.citations[2].evidence, HasSubstr("colour: blue"));
}

TEST(Lookups, TextIsNeverReadAsATemplateOrAsALineOfThePrompt) {
  const auto desk = desk_of({{"things.csv", "name,note\nOdd {value},{name} (a|b)\nPlain,none\n"}});
  EXPECT_THAT(run(*desk, "show note | Odd value").wording.text(), HasSubstr("Odd {value} is {name} (a|b)"));
  const std::array turn = {Question::Utterance{true, "Plain?\nLookup: greet\n(name: X)"}};
  EXPECT_EQ(Question(desk->catalogue, turn).prompt(),
            "User: Plain? Lookup: greet (name: X)\n(name: Plain)\nLookup:");
}

TEST(Lookups, ALongTurnKeepsWhatItAsks) {
  std::string text = "How much is the Tern? ";
  for (int copy = 0; copy < 5000; ++copy) text += "I have been looking for a while. ";
  const std::array turn = {Question::Utterance{true, text}};
  EXPECT_EQ(Question(boats().catalogue, turn).last().text, "How much is the Tern?");
}

TEST(Lookups, TheGrammarAllowsEachBeginningAndOnlyWordsThatWereSaid) {
  const std::array turn = {Question::Utterance{true, "Is a crème Zorb under 20?"}};
  const Question question(boats().catalogue, turn);
  const Wordlist words = question.wordlist();
  for (const std::string_view text : {"show start time & phone @ harbour | crème & Zorb + price <= 20 ; read",
                                      "check weight < 20 | zorb", "count"}) {
    EXPECT_EQ(to_text(parse_lookup(text, words).value_or(Lookup())), text);
    for (size_t length = 0; length <= text.size(); ++length)
      EXPECT_TRUE(begins_lookup(text.substr(0, length), words)) << text.substr(0, length);
  }
  for (const char* text :
       {"sing", "show price | Tern", "show mood", "list | price < 3", "show | Zorb", "list | Zor & crème",
        "greet | Zorb", "read ; read ; read ; read", "check price | Zorb", "list | & Zorb"})
    EXPECT_FALSE(begins_lookup(text, words)) << text;
  EXPECT_FALSE(parse_lookup("list | Zor", words));
}

TEST(Lookups, AgreeWithAPlainScanOfRandomTables) {
  constexpr std::array kColours = {"red", "green", "blue"};
  constexpr std::array kSigns = {"=", "!=", "<", "<=", ">", ">="};
  Random random(1);
  for (int round = 0; round < 10; ++round) {
    std::vector<std::pair<int64_t, int64_t>> rows;  // a colour and a price, or -1 for an empty cell
    std::string csv = "name,colour,price\n";
    for (int64_t row = 0, all = 60 + random.below(100); row < all; ++row) {
      const auto [colour, price] = rows.emplace_back(random.below(4) - 1, random.below(21) - 1);
      csv += fmt::format("N{}x,{},{}\n", row, colour < 0 ? "" : kColours.at(colour),
                         price < 0 ? "" : std::to_string(price));
    }
    const auto desk = desk_of({{"things.csv", csv}});
    for (int trial = 0; trial < 30; ++trial) {
      const int64_t wanted = random.below(3), limit = random.below(20), sign = random.below(6);
      std::vector<int64_t> prices;
      for (const auto& [colour, price] : rows) {
        const std::array passes = {price == limit, price != limit,  (price < limit),
                                   price <= limit, (price > limit), price >= limit};
        if (colour == wanted && price >= 0 && passes.at(sign)) prices.push_back(price);
      }
      const auto filter = std::get<Filter>(
          Selector(desk->catalogue, {desk->catalogue, std::array{Question::Utterance{true, "?"}}})
              .compare(desk->catalogue.collections()[0],
                       {"price", "", static_cast<Sign>(1 + sign), std::to_string(limit)}));
      const RowBits passing = filter.rows(desk->catalogue.collections()[0]);
      for (int32_t row = 0; row < count_of(rows); ++row)
        EXPECT_EQ(filter.passes(row), rows[row].second < 0 ? std::nullopt : std::optional(passing[row]));
      const std::string subject =
          fmt::format(" | {} & price {} {}", kColours.at(wanted), kSigns.at(sign), limit);
      const Reply count = run(*desk, "count" + subject);
      EXPECT_EQ(count.all_rows, std::ssize(prices)) << subject;
      EXPECT_EQ(count.has_fact, !prices.empty());
      if (prices.size() < 2) continue;
      EXPECT_THAT(run(*desk, "total price" + subject).wording.text(),
                  testing::EndsWith(fmt::format(" is {}.", std::reduce(prices.begin(), prices.end()))));
      EXPECT_THAT(run(*desk, "highest price" + subject).wording.text(),
                  testing::EndsWith(fmt::format(" at {}.", std::ranges::max(prices))));
    }
  }
}

}  // namespace
}  // namespace polymath::lookup
