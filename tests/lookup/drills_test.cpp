#include "drills/drills.hpp"

#include <set>

#include "drills/log_lessons.hpp"
#include "tests/lookup/desks.hpp"

namespace polymath::drills {
namespace {

using lookup::desk_of;

Strings lookups_of(const std::vector<Drill>& drills) {
  Strings lookups;
  for (const Drill& drill : drills)
    std::ranges::transform(drill, std::back_inserter(lookups), &Lesson::lookup);
  return lookups;
}

TEST(Drills, DependOnTheirKeyAloneAndUseEveryVerb) {
  const auto desk = desk_of(lookup::boat_files());
  const Strings lookups = lookups_of(make_drills(*desk, 1200, 1));
  EXPECT_EQ(lookups.size(), 1200);
  EXPECT_EQ(lookups_of(make_drills(*desk, 50, 2)), lookups_of(make_drills(*desk, 50, 2)));
  EXPECT_NE(lookups_of(make_drills(*desk, 50, 2)), lookups_of(make_drills(*desk, 50, 3)));
  std::set<lookup::Verb> verbs;
  for (const std::string& text : lookups) verbs.insert(lookup::lookup_of(text).front().verb);
  EXPECT_EQ(verbs.size(), 15) << "all but talk, which only a log teaches";
}

TEST(Drills, CanBeMadeFromAnyOneKindOfKnowledge) {
  for (const auto& file : std::map<std::string, std::string>{
           {"triples.csv", "Dawn Tide,studio,Gullworks\nGullworks,city,Tollmere\n"},
           {"boxes.json", R"({"Twin Oaks": {"city": "Aldham"}})"},
           {"rules.md", "Dogs must stay ashore.\n"},
           {"odd.csv", "name,(x),é\n{a},|,?\n--,1,$\n"}})
    EXPECT_EQ(lookups_of(make_drills(*desk_of({file}), 200, 1)).size(), 200) << file.first;
}

TEST(Drills, NeverTeachOneColumnForAQuestionThatNamesItsRival) {
  const auto desk = desk_of({{"huts.csv", "name,nightly price,weekly price\nAsh,20,90\nElm,30,150\n"}});
  int64_t weekly = 0;
  for (const Drill& drill : make_drills(*desk, 1500, 1)) {
    const auto& [prompt, lookup] = drill.front();
    if (prompt.find("a week ") == std::string::npos || !lookup.starts_with("show") ||
        lookup.find("ly price") == std::string::npos)
      continue;
    EXPECT_THAT(lookup, HasSubstr("weekly price")) << prompt;
    ++weekly;
  }
  EXPECT_GT(weekly, 2);
}

TEST(Drills, AUsersFileAddsWordingsAndItsMistakesAreNamed) {
  const Scratch scratch;
  const auto with = [&](const std::string& text) {
    return desk_of(lookup::boat_files(), scratch.write("mine.toml", "extends = 'en'\n" + text));
  };
  const auto desk = with(
      "[replies]\noff_topic = 'Ask the skipper.'\n[drills.mine]\nweight = 1e6\nlookup = 'show price | "
      "{x}'\nsay = 'doubloons for {x}'\n");
  EXPECT_THAT(make_drills(*desk, 1, 1).front().front().lookup, HasSubstr("show price | "));
  EXPECT_EQ(lookup::run(*desk, "read").wording.text(), "Ask the skipper.");
  EXPECT_THAT(refusal_of([&] { with("[drills.mine]\nsay = '(a|b'\n"); }),
              HasSubstr("mine.toml:3: the brackets"));
  EXPECT_THAT(refusal_of([&] { with("[drill.mine]\nsay = 'a'\n"); }),
              HasSubstr("the nearest known one is 'drills'"));
  EXPECT_THAT(refusal_of([&] { with("[meanings.rig]\nheading = 'rig'\n"); }),
              HasSubstr("mine.toml:3: unknown key 'heading'; the nearest known one is 'headings'"));
  EXPECT_THAT(refusal_of([&] {
                make_drills(*with("[drills.mine]\nweight = 1e6\nlookup = 'read'\nsay = '{what}'\n"), 5, 1);
              }),
              HasSubstr("unknown slot 'what'"));
}

TEST(Drills, ALogGivesWordingsAndOnlySentencesThatHoldOfAnyRow) {
  const auto desk = desk_of(lookup::boat_files());
  LogLessons lessons(*desk, 100);
  const auto add = [&](std::string_view question, std::string_view answer) {
    lessons.add(
        encoded({"1", {{Role::kUser, std::string(question)}, {Role::kAssistant, std::string(answer)}}}));
  };
  for (const auto& [name, colour] :
       {std::pair("Tern", "green"), {"Marlowick", "blue"}, {"Sea Otter", "red"}}) {
    add(fmt::format("Paint on {}?", name), fmt::format("We painted {} {}.", name, colour));
    for (int copy = 0; copy < 2; ++copy) add("Is it?", fmt::format("Yes, {} is {}.", name, colour));
  }
  EXPECT_EQ(lessons.voice(3), (Voice{{"boat.colour", "We painted {name} {value}."}}));
  add("Nice weather!", "It is indeed.");
  EXPECT_THAT(lookups_of(lessons.drills()), ElementsAre("show colour | Tern", "show colour | Marlowick",
                                                        "show colour | Sea Otter", "talk"));
}

}  // namespace
}  // namespace polymath::drills
