// KdConv (Zhou et al. 2020): chats between peers, whose turns cite facts of a knowledge graph.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "importers/formats.hpp"
#include "importers/tables.hpp"

namespace polymath {
namespace {

using namespace std::string_view_literals;

constexpr std::array kKdConvDomains = {"film"sv, "music"sv, "travel"sv};
constexpr std::array kKdConvFiles = {"train"sv, "dev"sv, "valid"sv, "test"sv};

/// In columns, of which a Chinese character takes two.
constexpr size_t kWidestName = 32;
/// Times, dates, tickets, telephones, addresses, achievements and awards: no names, even when short.
constexpr std::array kLiteralRelations = {"时间"sv, "日期"sv, "门票"sv, "电话"sv,
                                          "地址"sv, "成就"sv, "奖项"sv};
/// Sights, works and albums: names, even with a digit in them.
constexpr std::array kNamingRelations = {"景点"sv, "作品"sv, "专辑"sv};
constexpr std::array kSeparators = {","sv, ";"sv, "/"sv, "，"sv, "；"sv, "、"sv, "。"sv, "《"sv};

/// Sorted, so that the pool tells nothing of the order in which turns cite it.
using Facts = std::map<std::string, std::map<std::string, std::set<std::string>>>;

bool ends_with_any(std::string_view text, std::span<const std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
}

/// Without the note that tells namesakes apart, as in "NAME（a film of 1994）".
std::string_view without_note(std::string_view name) {
  for (const auto& [open, close] : {std::pair{"（"sv, "）"sv}, std::pair{"("sv, ")"sv}}) {
    const size_t start = name.find(open);
    if (name.ends_with(close) && start > 0 && start != std::string_view::npos) {
      return trim(name.substr(0, start));
    }
  }
  return name;
}

std::string_view without_title_marks(std::string_view name) {
  constexpr size_t kMark = "《"sv.size();
  if (!name.starts_with("《") || !name.ends_with("》")) return name;
  return trim(name.substr(kMark, name.size() - 2 * kMark));
}

/// A triple's ends become one token wherever they stand, which suits names alone.
bool is_short_name(std::string_view relation, std::string_view value) {
  size_t characters = 0;
  size_t width = 0;
  for (size_t offset = 0; offset < value.size(); ++characters) {
    width += next_character(value, offset) < 0x1100 ? 1 : 2;
  }
  const auto holds = [&](std::string_view mark) { return value.find(mark) != std::string_view::npos; };
  const bool has_digit = value.find_first_of("0123456789") != std::string_view::npos;
  const bool is_number = value.find_first_not_of("0123456789") == std::string_view::npos;
  return characters > 1 && width <= kWidestName && !is_number && std::ranges::none_of(kSeparators, holds) &&
         !ends_with_any(relation, kLiteralRelations) &&
         (!has_digit || ends_with_any(relation, kNamingRelations));
}

/// Spells the graph's names as one dialogue says them, since retrieval looks for them in its turns.
class Names {
 public:
  Names(const Dialogue& dialogue, const Facts& facts)
      : text_(transcript_of(dialogue)), folded_(fold_case(text_)) {
    std::map<std::string, int> namesakes;
    for (const auto& [name, attributes] : facts) ++namesakes[fold_case(without_note(name))];
    for (const auto& [name, attributes] : facts) {
      titles_[name] = namesakes[fold_case(without_note(name))] == 1 ? as_said(name) : name;
    }
  }

  const std::string& title(const std::string& name) const { return titles_.at(name); }
  bool is_said(const std::string& name) const { return text_.find(name) != std::string::npos; }

  /// The entity that a value names, if it names one.
  std::optional<std::string> tail(const std::string& relation, const std::string& value) const {
    const std::string_view name = without_title_marks(value);
    if (const auto known = titles_.find(std::string(name)); known != titles_.end()) return known->second;
    if (!is_short_name(relation, without_note(name))) return std::nullopt;
    return as_said(name);
  }

 private:
  std::string as_said(std::string_view name) const {
    for (const std::string_view form : {name, without_note(name)}) {
      if (text_.find(form) != std::string::npos) return std::string(form);
      // The graph has its Latin names in lower case.
      const size_t offset = folded_.find(fold_case(form));
      if (offset != std::string::npos) return text_.substr(offset, form.size());
    }
    return std::string(without_note(name));
  }

  std::string text_;
  std::string folded_;
  std::map<std::string, std::string> titles_;
};

void add_entity(const std::string& title, const Facts::mapped_type& attributes, const Names& names,
                Knowledge& pool) {
  Infobox infobox{title};
  for (const auto& [relation, values] : attributes) {
    if (relation == "Information") {
      std::string& paragraph = pool.texts.emplace_back(Text{title}).paragraph;
      for (const std::string& value : values) paragraph.append(paragraph.empty() ? "" : " ").append(value);
      continue;
    }
    Attribute attribute{relation};
    for (const std::string& value : values) {
      const std::optional<std::string> tail = names.tail(relation, value);
      if (!tail || *tail == title) {
        attribute.values.push_back(value);
      } else if (Triple triple{title, relation, *tail}; std::ranges::count(pool.triples, triple) == 0) {
        pool.triples.push_back(std::move(triple));
      }
    }
    if (!attribute.values.empty()) infobox.attributes.push_back(std::move(attribute));
  }
  if (!infobox.attributes.empty()) pool.infoboxes.push_back(std::move(infobox));
}

Dialogue read_dialogue(const Json& json, const std::string& id, Report& report) {
  Dialogue dialogue{.id = id, .oracle = true};
  Facts facts;
  for (const Json& message : json.at("messages").items()) {
    dialogue.turns.push_back({.text = message.at("message").string()});
    const auto cited = message.find("attrs");
    if (!cited) continue;
    for (const Json& fact : cited->items()) {
      const auto part = [&](std::string_view key) { return std::string(trim(fact.at(key).spelling())); };
      const Triple triple{part("name"), part("attrname"), part("attrvalue")};
      if (triple.head.empty() || triple.relation.empty() || triple.tail.empty()) {
        report.unplaced("cited facts with an empty name, attribute or value", id);
      } else {
        facts[triple.head][triple.relation].insert(triple.tail);
        report.read("citations of facts");
      }
    }
  }

  const Names names(dialogue, facts);
  for (const auto& [name, attributes] : facts) {
    add_entity(names.title(name), attributes, names, dialogue.knowledge);
    if (!names.is_said(names.title(name))) report.read("cited entities that no turn names, kept");
  }
  report.read("triples", dialogue.knowledge.triples.size());
  report.read("texts", dialogue.knowledge.texts.size());
  report.read("infoboxes", dialogue.knowledge.infoboxes.size());
  return dialogue;
}

}  // namespace

void import_kdconv(Source& source, Output& output, Report& report) {
  source.refuse_damaged_archives();
  std::set<std::string> domains;
  for (const std::string_view file : kKdConvFiles) {
    for (const Member& member : source.named(fmt::format("{}.json", file))) domains.insert(member.folder());
  }
  if (domains.empty()) source.refuse_missing("KdConv's DOMAIN/train.json, dev.json or test.json");
  // Beside KdConv's own domains, another folder belongs to something else. Without them it is the user's.
  const auto is_known = [](const std::string& domain) {
    return std::ranges::count(kKdConvDomains, domain) > 0;
  };
  const bool has_known = std::ranges::any_of(domains, is_known);

  for (const std::string& domain : domains) {
    if (has_known && !is_known(domain)) {
      report.unplaced("folders other than film, music and travel", domain);
      continue;
    }
    for (const std::string_view file : kKdConvFiles) {
      const std::string name = fmt::format("{}.json", file);
      const std::vector<Member> copies = source.find(
          [&](const Member& member) { return member.name() == name && member.folder() == domain; });
      if (copies.empty()) continue;
      const Member member = source.one_of(copies, fmt::format("{}/{}", domain, name));
      size_t index = 0;
      const auto add = [&](const Json& json, const std::string& place) {
        const std::string id = fmt::format("{}/{}/{}", domain, file, index++);
        output.add(read_dialogue(json, id, report), split_named_in(file), place);
      };
      for_each_record(source.read(member), member, JsonKind::kArray, add);
    }
  }
}

}  // namespace polymath
