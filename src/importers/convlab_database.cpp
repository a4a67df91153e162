#include "importers/convlab_database.hpp"

#include "common/text.hpp"
#include "importers/tables.hpp"

namespace polymath {
namespace {

/// SMD packs a day into "rain, low of 50F, high of 70F", of which a response says a part.
bool add_forecast(const std::string& day, std::string_view text, Row& row) {
  constexpr std::string_view kLow = ", low of ";
  constexpr std::string_view kHigh = ", high of ";
  const size_t low = text.find(kLow);
  const size_t high = text.find(kHigh, low);
  if (high == std::string_view::npos) return false;
  row.push_back({day, {std::string(text.substr(0, low))}});
  row.push_back({day + "_low", {std::string(text.substr(low + kLow.size(), high - low - kLow.size()))}});
  row.push_back({day + "_high", {std::string(text.substr(high + kHigh.size()))}});
  return true;
}

void add_column(const std::string& name, const Json& json, Row& row) {
  if (json.is(JsonKind::kObject)) {
    for (const Json& member : json.members()) add_column(name + "_" + member.key(), member, row);
    return;
  }
  if (json.is(JsonKind::kString) && add_forecast(name, json.string(), row)) return;
  Attribute& column = row.emplace_back(Attribute{name});
  for (const Json& item : json.is(JsonKind::kArray) ? json.items() : std::vector{json}) {
    if (item.is(JsonKind::kNull)) continue;
    // As a cell, a mark for "unknown" would turn every hyphen or question mark into an entity.
    const std::string_view value = trim(item.spelling());
    if (!value.empty() && value != "-" && value != "?") column.values.emplace_back(value);
  }
}

/// States say "price range" and "leave at" where databases say "pricerange" and "leaveAt".
std::string plain(std::string_view text) {
  std::string letters = fold_case(text);
  std::erase_if(letters, [](char byte) { return byte == ' ' || byte == '\''; });
  return letters;
}

std::string clock_time(const std::string& time) { return time.find(':') == 1 ? "0" + time : time; }

/// `wanted` lists alternatives between bars.
bool meets(const std::string& slot, std::string_view wanted, const std::string& value) {
  while (true) {
    const size_t bar = wanted.find('|');
    const std::string choice(wanted.substr(0, bar));
    if (choice == value || (slot == "leaveat" && clock_time(value) >= clock_time(choice)) ||
        (slot == "arriveby" && clock_time(value) <= clock_time(choice))) {
      return true;
    }
    if (bar == std::string_view::npos) return false;
    wanted.remove_prefix(bar + 1);
  }
}

}  // namespace

Row convlab_row(const Json& entity) {
  Row row;
  for (const Json& member : entity.members()) add_column(member.key(), member, row);
  for (const std::string_view column : {"name", "名称", "trainID", "department", "title", "poi", "event"}) {
    if (lead_with(row, column)) return row;
  }
  const auto naming =
      std::ranges::find_if(row, [](const Attribute& column) { return column.name.ends_with("_name"); });
  lead_with(row, naming != row.end() ? std::string(naming->name) : "location");
  return row;
}

const std::vector<Row>& ConvlabDatabase::table(const std::string& domain) {
  const auto [entry, fresh] = tables_.try_emplace(domain);
  // MultiWOZ's taxi file lists colours and makes to draw from, not rows.
  if (!fresh || domain == "taxi") return entry->second;
  const std::vector<Member> copies = source_->find([&](const Member& file) {
    return file.name() == domain + "_db.json" || (domain == "restaurant" && file.name() == "CamRestDB.json");
  });
  if (copies.empty()) return entry->second;
  const Member member = source_->one_of(copies, "the database of " + domain);
  const JsonDocument document(source_->read(member), member.path.string());
  for (const Json& entity : document.root().items()) entry->second.push_back(convlab_row(entity));
  return entry->second;
}

std::vector<Row> ConvlabDatabase::look_up(const Json& state) {
  const std::vector<Row>& rows = table(state.key());
  if (rows.empty()) return {};
  std::map<std::string, std::string> constraints;
  for (const Json& slot : state.members()) {
    const std::string wanted = plain(slot.spelling());
    if (!wanted.empty() && wanted != "notmentioned" && wanted != "none")
      constraints[plain(slot.key())] = wanted;
  }

  std::vector<Row> matches;
  for (const Row& row : rows) {
    bool is_constrained = false;
    const bool fits = std::ranges::all_of(row, [&](const Attribute& column) {
      const auto constraint = constraints.find(plain(column.name));
      if (constraint == constraints.end()) return true;
      is_constrained = true;
      const auto& [slot, wanted] = *constraint;
      return wanted == "dontcare" || column.values.empty() || meets(slot, wanted, plain(column.values[0]));
    });
    if (!fits || !is_constrained) continue;
    if (matches.size() == kMostMatches) {
      report_->read("lookups cut to their first " + std::to_string(kMostMatches) + " rows");
      break;
    }
    matches.push_back(row);
  }
  return matches;
}

}  // namespace polymath
