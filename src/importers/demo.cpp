// A synthetic corpus about invented towns and machines. Every name and value stands in one dialogue alone,
// so a model cannot know an answer: it has to find it and copy it.
#include <fmt/core.h>

#include <array>
#include <set>

#include "common/hash.hpp"
#include "importers/formats.hpp"

namespace polymath {
namespace {

constexpr uint64_t kSeed = 2021;
constexpr std::array<size_t, kSplits.size()> kSamples = {2000, 150, 150};

enum Kind : uint8_t { kTriple, kText, kInfobox, kTable };
constexpr std::array kKindNames = {"triple", "text", "infobox", "table"};
/// Tables get one turn in eight, since not every model reads them.
constexpr std::array kKindCycle = {kTriple, kText, kInfobox, kTriple, kText, kInfobox, kInfobox, kTable};

/// Something to know about a subject. In the wordings, {0} is the subject and {1} the value.
struct Property {
  std::string_view name;  ///< the relation, key or column; for a text, the sentence that states it
  std::string_view question;
  std::string_view answer;
  bool is_number = false;
};

using Properties = std::array<Property, 3>;

struct Topic {
  std::string_view opening;  ///< of its texts
  std::string_view table;
  std::array<Properties, kKindNames.size()> properties;
};

constexpr Topic kTowns = {
    "{0} is a quiet town.",
    "inns",
    {{{{{"river", "Which river flows through {0}?", "The river {1} flows through it."},
        {"province", "In which province does {0} lie?", "It lies in the province of {1}."},
        {"twin", "Which town is twinned with {0}?", "Its twin town is called {1}."}}},
      {{{"Its bakers make {1} bread.", "Which bread is baked in {0}?", "The bakers there make {1} bread."},
        {"Summer brings the {1} festival.", "Which festival is held in {0}?",
         "Go for the {1} festival in summer."},
        {"Mount {1} rises behind it.", "Which mountain rises behind {0}?", "That would be Mount {1}."}}},
      {{{"population", "How many people live in {0}?", "About {1} people live there.", true},
        {"dialect", "Which dialect is spoken in {0}?", "People there speak the {1} dialect."},
        {"station", "At which station do I get off for {0}?", "Take the train to {1} station."}}},
      {{{"street", "On which street is the {0} inn?", "You will find it on {1} street."},
        {"phone", "How do I phone the {0} inn?", "You can call them on {1}.", true},
        {"dish", "What should I eat at the {0} inn?", "Try their {1} stew for dinner."}}}}}};

constexpr Topic kMachines = {
    "{0} is a small tractor.",
    "parts",
    {{{{{"maker", "Which company is the maker of {0}?", "It is made by the {1} company."},
        {"successor", "Which model came after {0}?", "The next model was the {1}."},
        {"factory", "Where is the factory that builds {0}?", "The factory stands in {1}."}}},
      {{{"Its frame is {1} steel.", "Which steel is used for {0}?", "The frame is of {1} steel."},
        {"It runs on {1} oil.", "Which oil should I put in {0}?", "Fill it with {1} oil."},
        {"It won the {1} prize.", "Which prize was given to {0}?", "It was given the {1} prize."}}},
      {{{"price", "How much would I pay for {0}?", "It costs {1} crowns today.", true},
        {"engine", "Which engine is fitted in {0}?", "It has the {1} engine."},
        {"colour", "What is the colour of {0}?", "It is painted {1} green."}}},
      {{{"supplier", "Which firm supplies the {0} part?", "Order it from the firm {1}."},
        {"code", "What is the code of the {0} part?", "Its order code is {1}.", true},
        {"depot", "Which depot stocks the {0} part?", "The {1} depot has it in stock."}}}}}};

struct Fact {
  const Property* property;
  std::string subject;
  std::string value;

  std::string say(std::string_view wording) const {
    return fmt::format(fmt::runtime(wording), subject, value);
  }
};

class DemoGenerator {
 public:
  Dialogue dialogue(Kind asked, size_t questions) {
    const Topic& topic = random_.below(2) == 0 ? kTowns : kMachines;
    // The first is asked about, and the other distracts.
    const std::vector<std::string> subjects = {word(), word()};
    Dialogue dialogue;
    std::vector<Fact> answers;
    for (const Kind kind : {kTriple, kText, kInfobox, kTable}) {
      if (kind != asked && random_.below(4) == 0) continue;
      const std::vector<std::string> names = kind == kTable ? std::vector{word(), word(), word()} : subjects;
      std::vector<std::vector<Fact>> entities;
      entities.reserve(names.size());
      for (const std::string& name : names) entities.push_back(facts(name, topic.properties[kind], kind));
      if (kind == asked) answers = entities[0];
      random_.shuffle(entities);
      for (const std::vector<Fact>& entity : entities) add_knowledge(entity, kind, topic, dialogue.knowledge);
    }

    random_.shuffle(answers);
    answers.resize(questions);
    for (const Fact& fact : answers) {
      dialogue.turns.push_back({Role::kUser, fact.say(fact.property->question)});
      dialogue.turns.push_back({Role::kAssistant, fact.say(fact.property->answer), std::vector{fact.value}});
    }
    return dialogue;
  }

 private:
  /// All of one length, so that none is a part of another.
  std::string word() {
    while (true) {
      std::string word = {pick("BDFGKLMNPRSTVZ"), pick("aeiou"), pick("bdglmnrstvz"), pick("aeiou"),
                          pick("bdglmnrstvz"),    pick("aeiou"), pick("kmpvxz")};
      if (used_.insert(word).second) return word;
    }
  }

  std::string number() {
    while (true) {
      std::string number = std::to_string(10'000 + random_.below(90'000));
      if (used_.insert(number).second) return number;
    }
  }

  char pick(std::string_view letters) { return letters[random_.below(std::ssize(letters))]; }

  std::vector<Fact> facts(const std::string& subject, const Properties& properties, Kind kind) {
    std::vector<Fact> facts;
    for (const Property& property : properties) {
      facts.push_back({&property, subject, property.is_number ? number() : word()});
    }
    // A fact's position must not give it away; only a table's columns keep their order.
    if (kind != kTable) random_.shuffle(facts);
    return facts;
  }

  static void add_knowledge(const std::vector<Fact>& facts, Kind kind, const Topic& topic,
                            Knowledge& knowledge) {
    const std::string& subject = facts[0].subject;
    std::vector<Attribute> attributes;
    attributes.reserve(facts.size() + 1);
    for (const Fact& fact : facts) attributes.push_back({fact.say(fact.property->name), {fact.value}});
    switch (kind) {
      case kTriple:
        for (const auto& [name, values] : attributes) knowledge.triples.push_back({subject, name, values[0]});
        break;
      case kText:
        knowledge.texts.push_back({subject, facts[0].say(topic.opening)});
        for (const Attribute& sentence : attributes) knowledge.texts.back().paragraph += " " + sentence.name;
        break;
      case kInfobox:
        knowledge.infoboxes.push_back({subject, attributes});
        break;
      case kTable:
        if (knowledge.tables.empty()) knowledge.tables.push_back({std::string(topic.table)});
        attributes.insert(attributes.begin(), {"name", {subject}});
        knowledge.tables[0].rows.push_back(attributes);
        break;
    }
  }

  Random random_{kSeed};
  std::set<std::string> used_;
};

}  // namespace

void import_demo(Output& output) {
  DemoGenerator generator;
  for (const Split split : {kTrain, kValid, kTest}) {
    for (size_t index = 0, left = kSamples[split]; left > 0; ++index) {
      const Kind kind = kKindCycle[index % kKindCycle.size()];
      // Thirteen shares no factor with the cycle, so every kind gets its longer dialogues.
      const size_t questions = std::min(left, index % 13 == 12 ? 2 + (index / 13 % 2) : 1);
      Dialogue dialogue = generator.dialogue(kind, questions);
      dialogue.id = fmt::format("{}/{}/{}", kSplits[split], kKindNames[kind], index);
      output.add(dialogue, split, dialogue.id);
      left -= questions;
    }
  }
}

}  // namespace polymath
