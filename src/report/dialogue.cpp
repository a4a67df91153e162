#include <algorithm>
#include <array>

#include "corpus/evidence.hpp"
#include "report/sections.hpp"

namespace polymath::report {
namespace {

constexpr int32_t kTurnsInView = 1;
constexpr int32_t kMostTurns = 40;
constexpr size_t kMostWords = 400;

Html turns_of(const EncodedDialogue& dialogue, int32_t begin, int32_t end) {
  constexpr std::array kSpeakers = {"", " user", " system"};
  Html turns;
  for (int32_t turn = begin; turn < end; ++turn) {
    turns.add(R"(<div class="turn"><span class="label">{}{}</span><p dir="auto">{}</p></div>)", turn,
              kSpeakers.at(static_cast<size_t>(dialogue.turns[turn].speaker)),
              text_of(dialogue, dialogue.turns[turn].tokens, kMostWords));
  }
  return turns;
}

}  // namespace

Html context_of(const Sample& sample) {
  const EncodedDialogue& dialogue = *sample.dialogue;
  const int32_t turn = sample.view.turn;
  const int32_t in_view = std::max(0, turn - kTurnsInView);
  const int32_t first = std::max(0, turn - kMostTurns);
  Html context("<h3>Dialogue <bdi>{}</bdi>, turn {}</h3>", dialogue.id(), turn);
  if (first < in_view) {
    context.add("<details><summary>{} earlier turn{}</summary>{}</details>", in_view - first,
                in_view - first == 1 ? "" : "s", turns_of(dialogue, first, in_view));
  }
  context += turns_of(dialogue, in_view, turn);
  return context;
}

Html gold_of(const Sample& sample) {
  return Html(R"(<div class="gold"><span class="label">gold</span><p class="said" dir="auto">{}</p></div>)",
              text_of(*sample.dialogue, sample.dialogue->turns[sample.view.turn].tokens, kMostWords));
}

}  // namespace polymath::report
