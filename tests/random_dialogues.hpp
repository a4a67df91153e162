#pragma once

#include <array>

#include "common/hash.hpp"
#include "dialogue/dialogue.hpp"

namespace polymath {

/// Seeded dialogues over so few words that names overlap, repeat and stand inside each other.
class RandomDialogues {
 public:
  explicit RandomDialogues(uint64_t seed) : random_(seed) {}

  Dialogue next() {
    Dialogue dialogue{
        .id = std::to_string(made_++), .knowledge = knowledge(), .oracle = random_.below(2) == 0};
    for (int64_t turn = 0, turns = 2 + random_.below(4); turn < turns; ++turn) {
      const Role speaker = turn == 1 ? Role::kAssistant : static_cast<Role>(random_.below(3));
      dialogue.turns.push_back({.role = speaker, .text = phrase(0, 7)});
      if (random_.below(3) == 0) dialogue.turns.back().knowledge = knowledge();
      if (random_.below(3) == 0) dialogue.turns.back().entities = {phrase(1, 2)};
    }
    return dialogue;
  }

  std::string phrase(int64_t least, int64_t most) {
    constexpr std::array kWords = {"red",  "Red",  "bay", "inn", "75", "750", "4.5",
                                   "北京", "大学", "元",  "\"",  "\\", "é",   "😀"};
    std::string text;
    for (int64_t count = least + random_.below(most - least + 1); count > 0; --count) {
      text += kWords[random_.below(std::ssize(kWords))];
      if (random_.below(8) == 0) text += std::to_string(random_.below(1000));
      if (count > 1 && random_.below(4) > 0)
        text += std::array{" ", " ", "\n", "  ", "\t", "\u00a0", "\r\n\r\n"}[text.size() % 7];
    }
    return text;
  }

  Knowledge knowledge() {
    Knowledge knowledge;
    for (int64_t count = random_.below(4); count > 0; --count)
      knowledge.triples.push_back({phrase(1, 2), phrase(1, 1), phrase(1, 2)});
    if (random_.below(2) == 0) knowledge.texts.push_back({phrase(1, 1), phrase(0, 8)});
    if (random_.below(2) == 0) knowledge.infoboxes.push_back({phrase(1, 1), attributes()});
    for (const char* name : {"inns", "sights"}) {
      if (random_.below(2) == 0) continue;
      Table& table = knowledge.tables.emplace_back(Table{name});
      for (int64_t rows = random_.below(3); rows > 0; --rows) table.rows.push_back(attributes());
    }
    return knowledge;
  }

 private:
  std::vector<Attribute> attributes() {
    std::vector<Attribute> all = {{"name", {}}, {"price", {}}, {"near", {}}};
    for (Attribute& attribute : all) {
      for (int64_t values = random_.below(3); values > 0; --values) attribute.values.push_back(phrase(1, 2));
    }
    return all;
  }

  Random random_;
  int64_t made_ = 0;
};

}  // namespace polymath
