
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "dialogue/jsonl.hpp"

namespace polymath {
namespace {

struct RoleName {
  std::string_view name;
  Role role;
};

constexpr auto kRoleNames = std::to_array<RoleName>({{"user", Role::kUser},
                                                     {"human", Role::kUser},
                                                     {"assistant", Role::kAssistant},
                                                     {"ai", Role::kAssistant},
                                                     {"bot", Role::kAssistant},
                                                     {"model", Role::kAssistant},
                                                     {"system", Role::kSystem},
                                                     {"developer", Role::kDeveloper},
                                                     {"tool", Role::kTool},
                                                     {"function", Role::kTool}});

Role parse_role(const Json& json) {
  const auto* known = std::ranges::find(kRoleNames, fold_case(trim(json.string())), &RoleName::name);
  if (known == kRoleNames.end())
    json.refuse(fmt::format("must be 'user', 'assistant', 'system' or 'tool', not {}", quote(json.string())));
  return known->role;
}

/// Empty for an image, a tool's call or result, and reasoning.
std::string_view text_of_part(const Json& part) {
  if (part.is(JsonKind::kNull)) return "";
  if (!part.is(JsonKind::kObject)) return part.spelling();
  const auto type = part.find("type");
  if (type && !fold_case(type->string()).ends_with("text")) return "";
  return part.at("text").string();
}

bool is_text_part(const Json& part) {
  const auto has_string = [&](const char* key) {
    return part.find(key) && part.at(key).is(JsonKind::kString);
  };
  return part.is(JsonKind::kString) ||
         (part.is(JsonKind::kObject) && has_string("type") && has_string("text") &&
          fold_case(part.at("type").string()).ends_with("text"));
}

std::string text_of(const Json& message, Role role) {
  if (!message.find("content") &&
      (!is_spoken(role) || message.find("tool_calls") || message.find("function_call")))
    return "";
  const Json content = message.at("content");
  const std::vector<Json> parts = content.is(JsonKind::kArray) ? content.items() : std::vector{content};
  // A tool may return any JSON.
  if (!is_spoken(role) && !std::ranges::all_of(parts, is_text_part)) return content.dump();
  std::string text;
  for (const Json& part : parts) {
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

void add_messages(const std::vector<Json>& messages, Dialogue& dialogue) {
  std::optional<size_t> last_spoken;
  for (const Json& message : messages) {
    const Role role = parse_role(message.at("role"));
    if (std::string text = text_of(message, role); !text.empty()) {
      if (is_spoken(role)) last_spoken = dialogue.turns.size();
      Turn& turn = dialogue.turns.emplace_back(Turn{role, std::move(text)});
      if (role == Role::kAssistant) turn.entities = parse_entities(message.find("entities"));
    }
    // A tool's knowledge goes with the question before it, so that the values there stay whole.
    append(last_spoken ? dialogue.turns[*last_spoken].knowledge : dialogue.knowledge,
           parse_knowledge(message.find("knowledge")));
  }
}

}  // namespace polymath
