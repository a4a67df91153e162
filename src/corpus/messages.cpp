#include "corpus/messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "corpus/jsonl.hpp"

namespace polymath {
namespace {

struct Role {
  std::string_view name;
  std::optional<Speaker> speaker;  ///< none for prompts and tools, which take no part in the talk
};

constexpr std::array kRoles = {
    Role{"user", Speaker::kUser},
    Role{"human", Speaker::kUser},
    Role{"assistant", Speaker::kSystem},
    Role{"ai", Speaker::kSystem},
    Role{"bot", Speaker::kSystem},
    Role{"model", Speaker::kSystem},
    Role{"system"},
    Role{"developer"},
    Role{"tool"},
    Role{"function"},
};

std::optional<Speaker> speaker_of(const Json& role) {
  const auto* known = std::ranges::find(kRoles, fold_case(trim(role.string())), &Role::name);
  if (known == kRoles.end())
    role.refuse(fmt::format("must be 'user', 'assistant', 'system' or 'tool', not {}", quote(role.string())));
  return known->speaker;
}

/// Empty for an image, a tool's call or result, and reasoning.
std::string_view text_of_part(const Json& part) {
  if (part.is(JsonKind::kNull)) return "";
  if (!part.is(JsonKind::kObject)) return part.spelling();
  const auto type = part.find("type");
  if (type && !fold_case(type->string()).ends_with("text")) return "";
  return part.at("text").string();
}

std::string text_of(const Json& message) {
  if (!message.find("content") && (message.find("tool_calls") || message.find("function_call"))) return "";
  const Json content = message.at("content");
  std::string text;
  for (const Json& part : content.is(JsonKind::kArray) ? content.items() : std::vector{content}) {
    const std::string_view words = text_of_part(part);
    if (!trim(words).empty()) text.append(text.empty() ? "" : "\n").append(words);
  }
  return text;
}

}  // namespace

void append(Knowledge& all, Knowledge more) {
  std::ranges::move(more.triples, std::back_inserter(all.triples));
  std::ranges::move(more.texts, std::back_inserter(all.texts));
  std::ranges::move(more.infoboxes, std::back_inserter(all.infoboxes));
  std::ranges::move(more.tables, std::back_inserter(all.tables));
}

void add_message(const Json& message, Dialogue& dialogue) {
  const std::optional<Speaker> speaker = speaker_of(message.at("role"));
  if (std::string text = speaker ? text_of(message) : ""; speaker && !text.empty()) {
    Turn& turn = dialogue.turns.emplace_back(Turn{*speaker, std::move(text)});
    if (speaker == Speaker::kSystem) turn.entities = parse_entities(message.find("entities"));
  }
  // That of a message which is no turn is still seen by just the samples after it.
  append(dialogue.turns.empty() ? dialogue.knowledge : dialogue.turns.back().knowledge,
         parse_knowledge(message.find("knowledge")));
}

void add_messages(const Json& messages, Dialogue& dialogue) {
  for (const Json& message : messages.items()) add_message(message, dialogue);
}

}  // namespace polymath
