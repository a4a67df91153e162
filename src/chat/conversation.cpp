#include "chat/conversation.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "corpus/jsonl.hpp"
#include "corpus/messages.hpp"

namespace polymath {
namespace {

constexpr const char* kInput = "standard input";

/// Of a line that is one JSON string; any other is its own text.
std::string text_of(std::string_view line) {
  if (!line.starts_with('"')) return std::string(line);
  try {
    const JsonDocument document(line, kInput);
    return document.root().string();
  } catch (const InputError&) {
    return std::string(line);
  }
}

/// What a line says, as a dialogue of its own.
Dialogue parse_line(const Json& json, Speaker asker) {
  if (json.find("messages")) return parse_dialogue(json);
  Dialogue said;
  if (json.find("role")) {
    add_message(json, said);
    return said;
  }
  json.allow_keys(
      {"id", "reset", "knowledge", "text", "speaker", "role", "content", "messages", "turns", "oracle"});
  said.knowledge = parse_knowledge(json.find("knowledge"));
  if (const auto turns = json.find("turns")) {
    for (const Json& turn : turns->items()) said.turns.push_back(parse_turn(turn));
  } else if (const auto text = json.find("text") ? json.find("text") : json.find("content")) {
    const auto speaker = json.find("speaker");
    said.turns.push_back({speaker ? parse_speaker(speaker) : asker, text->string()});
  } else if (!json.find("knowledge") && !json.find("reset")) {
    json.refuse(R"(needs "text", "content", "messages", "turns", "knowledge" or "reset")");
  }
  return said;
}

}  // namespace

bool Conversation::hear(std::string_view line, int64_t number) {
  line = trim(line);
  Conversation next = *this;
  bool asks = false;
  if (line == "/new") {
    next.start_anew();
  } else if (line.starts_with('{')) {
    const JsonDocument document(line, kInput, number);
    asks = next.hear_json(document.root());
    refuse_large_tables(next.dialogue_, document.root());
  } else {
    asks = next.add_turn({asker_, text_of(line)});
  }
  if (next.dialogue_.turns.size() >= kMostTurns)
    refuse("{}:{}: a dialogue has a limit of {} turns; /new starts another", kInput, number, kMostTurns);
  *this = std::move(next);
  return asks;
}

bool Conversation::hear_json(const Json& json) {
  Dialogue said = parse_line(json, asker_);
  const auto id = json.find("id");
  const auto reset = json.find("reset");
  const bool is_whole = json.find("messages") || json.find("turns");
  const bool is_another = id && id->spelling() != dialogue_.id && !dialogue_.turns.empty();
  if (is_whole || (reset && reset->boolean()) || is_another) start_anew();
  if (id) dialogue_.id = id->spelling();
  if (is_whole) {
    if (said.turns.empty()) json.refuse("has no turn to answer");
    dialogue_.turns = std::move(said.turns);
    dialogue_.knowledge = std::move(said.knowledge);
    return true;
  }
  const bool asks = !said.turns.empty() && add_turn(std::move(said.turns.front()));
  append(dialogue_.turns.empty() ? dialogue_.knowledge : dialogue_.turns.back().knowledge,
         std::move(said.knowledge));
  return asks;
}

bool Conversation::add_turn(Turn turn) {
  const bool asks = turn.speaker != Speaker::kSystem;
  if (!asks && answered_last_) {
    append(turn.knowledge, std::move(dialogue_.turns.back().knowledge));
    dialogue_.turns.pop_back();
  }
  dialogue_.turns.push_back(std::move(turn));
  answered_last_ = false;
  return asks;
}

void Conversation::start_anew() {
  if (!dialogue_.turns.empty()) ++started_;
  dialogue_ = {.id = std::to_string(started_)};
  answered_last_ = false;
}

Dialogue Conversation::awaiting_answer() const {
  Dialogue dialogue = dialogue_;
  dialogue.turns.push_back(
      {dialogue.turns.back().speaker == Speaker::kPeer ? Speaker::kPeer : Speaker::kSystem});
  return dialogue;
}

void Conversation::add_answer(std::string text) {
  dialogue_ = awaiting_answer();
  dialogue_.turns.back().text = std::move(text);
  answered_last_ = true;
}

}  // namespace polymath
