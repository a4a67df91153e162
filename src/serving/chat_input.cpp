#include "serving/chat_input.hpp"

#include "common/errors.hpp"
#include "common/text.hpp"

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
Dialogue parse_line(const Json& json, Role asker) {
  if (json.find("messages")) return parse_dialogue(json);
  Dialogue part;
  if (json.find("role")) {
    add_messages({json}, part);
    return part;
  }
  json.allow_keys(
      {"id", "reset", "knowledge", "text", "speaker", "role", "content", "messages", "turns", "oracle"});
  if (const auto turns = json.find("turns")) {
    for (const Json& turn : turns->items()) part.turns.push_back(parse_turn(turn));
  } else if (const auto text = json.find("text") ? json.find("text") : json.find("content")) {
    const auto speaker = json.find("speaker");
    part.turns.push_back({speaker ? parse_speaker(speaker) : asker, text->string()});
  } else if (!json.find("knowledge") && !json.find("reset")) {
    json.refuse(R"(needs "text", "content", "messages", "turns", "knowledge" or "reset")");
  }
  (json.find("turns") || part.turns.empty() ? part.knowledge : part.turns.front().knowledge) =
      parse_knowledge(json.find("knowledge"));
  return part;
}

size_t spoken_turns(const Dialogue& dialogue) {
  return std::ranges::count_if(dialogue.turns, is_spoken, &Turn::role);
}

void refuse_too_many(size_t turns, int64_t number) {
  if (turns >= kMostTurns)
    refuse("{}:{}: a dialogue has a limit of {} turns; /new starts another", kInput, number, kMostTurns);
}

}  // namespace

bool ChatInput::read(std::string_view line, int64_t number) {
  line = trim(line);
  if (line == "/new") {
    start_anew();
    return false;
  }
  if (line.starts_with('{')) {
    const JsonDocument document(line, kInput, number);
    return read_json(document.root(), number);
  }
  refuse_too_many(conversation_->turns() + 1, number);
  conversation_->add(Turn{asker_, text_of(line)});
  return true;
}

bool ChatInput::read_json(const Json& json, int64_t number) {
  Dialogue part = parse_line(json, asker_);
  const auto id = json.find("id");
  const std::string name = id ? id->spelling() : "";
  const auto reset = json.find("reset");
  const bool is_whole = json.find("messages") || json.find("turns");
  const bool is_another = id && name != conversation_->id && conversation_->turns() > 0;
  const bool is_new = is_whole || (reset && reset->boolean()) || is_another;

  if (is_whole && spoken_turns(part) == 0) json.refuse("has no turn to answer");
  refuse_too_many((is_new ? 0 : conversation_->turns()) + spoken_turns(part), number);
  DialogueLimits limits = is_new ? DialogueLimits() : limits_;
  limits.add(part, json);

  if (is_new) start_anew();
  if (id) conversation_->id = name;
  limits_ = std::move(limits);
  const bool asks = is_whole || (spoken_turns(part) > 0 && part.turns.front().role != Role::kAssistant);
  conversation_->add(std::move(part.knowledge));
  for (Turn& turn : part.turns) conversation_->add(std::move(turn));
  return asks;
}

void ChatInput::start_anew() {
  if (conversation_ && conversation_->turns() > 0) ++started_;
  conversation_ = std::make_unique<Conversation>(encoding_, tokenizer_);
  conversation_->id = std::to_string(started_);
  limits_ = {};
}

}  // namespace polymath
