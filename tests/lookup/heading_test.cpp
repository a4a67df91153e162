#include "lookup/heading.hpp"

#include "tests/lookup/desks.hpp"

namespace polymath::lookup {
namespace {

/// "name/meaning", with a star if the name says no more than the meaning.
std::string reading_of(std::string_view heading, std::string_view cells) {
  std::string csv = fmt::format("name,{}\n", heading);
  for (const std::string_view cell : split_on(cells, ";"))
    csv += fmt::format("row {},{}\n", csv.size(), cell);
  const auto desk = desk_of({{"things.csv", csv}});
  const Column& column = desk->catalogue.collections()[0].columns[1];
  return fmt::format("{}/{}{}", column.name, column.meaning, column.is_plain ? "*" : "");
}

std::string notes_on(const Desk& desk, std::string_view question) {
  const std::array turn = {Question::Utterance{true, question}};
  const std::string prompt = Question(desk.catalogue, turn).prompt();
  return std::string(split_on(prompt, "\n")[1]);
}

const Desk& trailers() {
  static const auto kDesk =
      desk_of({{"Trailers2027 list.csv",
                "Make,Model,Day rate (£),Wkly,Max load,Grt (cm),Stowed in,Ok for boats,Axles\n"
                "Oakum,Mule,20,£90,500 kg,140,Shed 1,1,1\nOakum,Ox,35,£150,900 kg,180,Yard,yes,2\n"
                "Oakum,Ant,15,£70,300 kg,110,Yard,no,1\n"}});
  return *kDesk;
}

TEST(Headings, AreReadByTheirWordsTheirUnitsOrTheirCells) {
  EXPECT_EQ(reading_of("Net wt (g)", "1;2"), "net weight/weight*");
  EXPECT_EQ(reading_of("boxWeightKg", "1;2"), "box weight/weight");
  EXPECT_EQ(reading_of("£/night", "1;2"), "price per night/price");
  EXPECT_EQ(reading_of("Price (£k)", "1;2"), "price k/price");
  EXPECT_EQ(reading_of("No. of bedrooms", "1;2"), "bedrooms/bedrooms*");
  EXPECT_EQ(reading_of("Rating (1-5)", "1;2"), "rating/rating*");
  EXPECT_EQ(reading_of("Wdth", "1;2"), "wdth/width");
  EXPECT_EQ(reading_of("Steeping", "3 min;4 min"), "steeping/duration");
  EXPECT_EQ(reading_of("Rota", "Monday;Friday;Sunday"), "rota/day");
  EXPECT_EQ(reading_of("Launched", "1999;2004"), "launched/year");
  EXPECT_EQ(reading_of("Desk", "01632 960001;+44 1632 960002"), "desk/phone");
  EXPECT_EQ(reading_of("Rigging", "sloop;ketch"), "rigging/");
}

TEST(Headings, OfSeveralMeaningsTakeTheOneThatFitsTheCells) {
  EXPECT_EQ(reading_of("Dep.", "£100;£150"), "deposit/deposit*");
  EXPECT_EQ(reading_of("Dep.", "06:15;07:40"), "departure/time*");
  EXPECT_EQ(reading_of("Length", "90 min;2 h"), "length/duration*");
  EXPECT_EQ(reading_of("Length", "90 cm;2 m"), "length/length*");
  EXPECT_EQ(reading_of("Order number", "1001;1002;1003"), "order number/code");
  EXPECT_EQ(reading_of("Days", "Mon-Fri;Sat"), "days/day*");
  EXPECT_EQ(reading_of("Weight (pounds)", "1;2"), "weight/weight*");
  EXPECT_EQ(reading_of("Revenue ($m)", "1;2"), "revenue m/takings");
  EXPECT_EQ(reading_of("Est (£)", "1;2"), "est/price");
  EXPECT_EQ(reading_of("Price min", "1;2"), "price min/price");
  EXPECT_EQ(reading_of("Weight (kg) boxed", "1;2"), "weight boxed/weight");
  EXPECT_EQ(reading_of("Birth rate", "1;2"), "birth rate/");
  EXPECT_EQ(reading_of("Smoking ban", "yes;no"), "smoking ban/");
  EXPECT_EQ(reading_of("Port", "Eel Quay;Northwick"), "port/");
}

TEST(Headings, ReadAsSentences) {
  const auto text = [](std::string_view lookup) { return run(trailers(), lookup).wording.text(); };
  EXPECT_EQ(text("show cost | Oakum Mule"), "The day rate of Mule is £20.");
  EXPECT_EQ(text("show weekly | Mule"), "The weekly price of Mule is £90.");
  EXPECT_EQ(text("show stowed in | Ox"), "Ox is stowed in Yard.");
  EXPECT_EQ(text("check ok for boats = yes | Ant"), "No. Ant is not ok for boats.");
  EXPECT_EQ(text("total day rate | Ox + Ant"), "The total day rate of Ox and Ant is £50.");
  EXPECT_EQ(text("count | trailers"), "There are 3 trailers.");
  EXPECT_THAT(
      text("show ? | Ox"),
      testing::StartsWith(R"(Sorry, I could not find that about Ox. You could ask for "weekly price", )"));
}

TEST(Headings, ThatCouldMeanSomethingElseAreStatedInTheirOwnWords) {
  const auto desk = desk_of(
      {{"clubs.csv", "name,has_pets,No of places,Hours,is_new\nAsh,yes,30,9-5,1\nElm,no,20,8-4,0\n"}});
  EXPECT_EQ(run(*desk, "show pets & new & places & hours | Ash").wording.text(),
            "Ash has pets and is new. Ash has 30 places. The hours of Ash are 9-5.");
}

TEST(Headings, ANumberIsNamedWithItsMakerAndAKindIsNoNounUnlessSaidAsOne) {
  const auto desk = desk_of(
      {{"drills.csv", "Brand,Model,Type,Price\nOakum,240,Small,9\nOakum,Ox,Small,5\nOakum,Elk,Press,7\n"}});
  EXPECT_EQ(run(*desk, "show price | 240").wording.text(), "Oakum 240 costs 9.");
  EXPECT_EQ(run(*desk, "count | small").wording.text(), "There are 2 drills with type Small.");
}

TEST(Headings, OnesAndZerosAreYesAndNoUnlessTheyCountSomething) {
  std::string csv = "name,heated,bathrooms\n";
  for (int row = 0; row < 20; ++row) csv += fmt::format("Hut {0}x,{1},{1}\n", row, row % 2);
  const auto desk = desk_of({{"huts.csv", csv}});
  EXPECT_EQ(run(*desk, "show heated & bathrooms | Hut 1x").wording.text(),
            "Hut 1x is heated. Hut 1x has 1 bathroom.");
}

TEST(Headings, AreFoundByTheWordsThatTheyRunTogether) {
  const auto desk =
      desk_of({{"lenses.csv", "name,FL (mm),Max mag,GoTo,Case incl.\nAsh,50,2,Y,N\nElm,90,3,N,Y\n"}});
  EXPECT_EQ(notes_on(*desk, "focal length, magnification and goto?"), "(fl?; max mag?; go to?)");
  EXPECT_EQ(
      run(*desk, "show focal length & magnification & goto & case | Ash").wording.text(),
      "Ash has go to and does not have case included. The fl of Ash is 50 mm. The max mag of Ash is 2.");
}

TEST(Cues, PointToColumnsByAnyFormOfTheirWords) {
  EXPECT_EQ(notes_on(trailers(), "What can the Ox carry?"), "(name: Ox; max load?)");
  EXPECT_EQ(notes_on(trailers(), "Which carries most?"), "(max load?)");
  EXPECT_EQ(notes_on(trailers(), "how many axels"), "(axles?)");
  EXPECT_EQ(notes_on(trailers(), "What girth?"), "(grt?)");
  EXPECT_EQ(notes_on(trailers(), "What does it cost?"), "(day rate?; weekly price?)");
  EXPECT_EQ(notes_on(trailers(), "What does a week cost?"), "(weekly price?)");
  EXPECT_EQ(run(trailers(), "show haulage | Ox").abstention(), Abstention::kNoSuchColumn);
  EXPECT_EQ(run(trailers(), "show carrying weight | Ox").wording.text(), "The max load of Ox is 900 kg.");
  EXPECT_THAT(run(trailers(), "check heavy = yes | Ox").verdicts, testing::IsEmpty());
  EXPECT_EQ(notes_on(trailers(), "Is my car any good?"), "Lookup:");
}

}  // namespace
}  // namespace polymath::lookup
