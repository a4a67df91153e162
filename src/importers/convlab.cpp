// ConvLab-3's unified format (Zhu et al. 2023), in which many corpora are published as one data.zip each.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "common/text.hpp"
#include "importers/crosswoz.hpp"
#include "importers/formats.hpp"
#include "importers/tables.hpp"

namespace polymath {
namespace {

void add_column(const std::string& name, const Json& json, Row& row) {
  if (json.is(JsonKind::kObject)) {
    for (const Json& member : json.members()) add_column(name + "_" + member.key(), member, row);
    return;
  }
  // A response says only a part of a forecast, so each part is a cell.
  if (const auto parts = json.is(JsonKind::kString) ? split_forecast(json.string()) : std::nullopt) {
    const auto [weather, low, high] = *parts;
    row.insert(row.end(), {cell(name, weather), cell(name + "_low", low), cell(name + "_high", high)});
    return;
  }
  Attribute& column = row.emplace_back(Attribute{name});
  for (const Json& item : json.is(JsonKind::kArray) ? json.items() : std::vector{json}) {
    if (item.is(JsonKind::kNull)) continue;
    // As a cell, a mark for "unknown" would turn every hyphen or question mark into an entity.
    const std::string_view value = trim(item.spelling());
    if (!value.empty() && value != "-" && value != "?") column.values.emplace_back(value);
  }
}

/// States say "price range" and "leave at" where databases say "pricerange" and "leaveAt".
std::string normalized(std::string_view text) {
  std::string letters = fold_case(text);
  std::erase_if(letters, [](char byte) { return byte == ' ' || byte == '\''; });
  return letters;
}

std::string clock_time(const std::string& time) { return time.find(':') == 1 ? "0" + time : time; }

/// `wanted` lists alternatives between bars.
bool satisfies(const std::string& slot, std::string_view wanted, const std::string& value) {
  return std::ranges::any_of(wanted | std::views::split('|'), [&](const auto& part) {
    const std::string choice(part.begin(), part.end());
    return choice == value || (slot == "leaveat" && clock_time(value) >= clock_time(choice)) ||
           (slot == "arriveby" && clock_time(value) <= clock_time(choice));
  });
}

/// An entity of a database or of `db_results` as a flat row, with its name first.
Row convlab_row(const Json& entity) {
  Row row;
  for (const Json& member : entity.members()) add_column(member.key(), member, row);
  if (lead_with(row, {"name", "名称", "trainID", "department", "title", "poi", "event"})) return row;
  const auto naming =
      std::ranges::find_if(row, [](const Attribute& column) { return column.name.ends_with("_name"); });
  lead_with(row, {naming != row.end() ? std::string(naming->name) : "location"});
  return row;
}

/// A domain's database file, for corpora that record a dialogue state but no results.
std::vector<Row> read_database(const Source& source, const std::string& domain) {
  // MultiWOZ's taxi file lists colours and makes to draw from, not rows.
  if (domain == "taxi") return {};
  const std::vector<Member> copies = source.find([&](const Member& file) {
    return file.name() == domain + "_db.json" || (domain == "restaurant" && file.name() == "CamRestDB.json");
  });
  if (copies.empty()) return {};
  const JsonDocument document = source.read_json(source.one_of(copies, "the database of " + domain));
  std::vector<Row> rows;
  for (const Json& entity : document.root().items()) rows.push_back(convlab_row(entity));
  return rows;
}

/// The first rows that match one domain's state; none if it constrains no column.
std::vector<Row> look_up(const std::vector<Row>& rows, const Json& state, Report& report) {
  constexpr size_t kMostMatches = 10;
  if (rows.empty()) return {};
  std::map<std::string, std::string> constraints;
  for (const Json& slot : state.members()) {
    const std::string wanted = normalized(slot.spelling());
    if (!wanted.empty() && wanted != "notmentioned" && wanted != "none")
      constraints[normalized(slot.key())] = wanted;
  }

  std::vector<Row> matches;
  for (const Row& row : rows) {
    bool is_constrained = false;
    const bool fits = std::ranges::all_of(row, [&](const Attribute& column) {
      const auto constraint = constraints.find(normalized(column.name));
      if (constraint == constraints.end()) return true;
      is_constrained = true;
      const auto& [slot, wanted] = *constraint;
      return wanted == "dontcare" || column.values.empty() ||
             satisfies(slot, wanted, normalized(column.values[0]));
    });
    if (!fits || !is_constrained) continue;
    if (matches.size() == kMostMatches) {
      report.read(fmt::format("lookups cut to their first {} rows", kMostMatches));
      break;
    }
    matches.push_back(row);
  }
  return matches;
}

class DialogueReader {
 public:
  DialogueReader(const Source& source, Report& report) : source_(source), report_(report) {}

  Dialogue read(const Json& json) {
    dialogue_ = {.id = json.at("dialogue_id").spelling()};
    given_ = {};
    const std::vector<Json> turns = json.at("turns").items();
    for (const Json& turn : turns)
      dialogue_.turns.push_back(
          {role_of(turn.at("speaker"), "user", "system"), turn.at("utterance").string()});
    const auto named = json.find("dataset");
    const std::string dataset = named ? named->string() : "";
    if (dataset == "crosswoz") {
      dialogue_.oracle = true;
      if (crosswoz_ || !source_.named("metro_db.json").empty()) {
        add_selections(turns);
      } else {
        add_results(turns);
      }
    } else {
      add_results(turns);
      if (given_.tables.empty()) add_lookups(turns, dataset);
      add_bookings(turns);
    }
    if (given_.tables.empty()) report_.read("dialogues without a row, kept");
    return dialogue_;
  }

 private:
  /// A sample sees the knowledge of all the turns before it, so a row is given once.
  void add_once(size_t turn, std::string_view table, const Row& row) {
    const bool fresh = add_row(given_, table, row);
    if (fresh) add_row(dialogue_.turns[turn].knowledge, table, row);
    report_.read(fresh ? "rows" : "repeated rows, given once");
  }

  /// Visits the entities of members such as `"db_results": {"hotel": [{...}, {...}]}`. A system turn holds
  /// the results that it answers from, so they are visited with the turn before it, which asked for them.
  void for_each_entity(const std::vector<Json>& turns, std::string_view key, const auto& visit) const {
    for (size_t turn = 0; turn < turns.size(); ++turn) {
      const auto domains = turns[turn].find(key);
      if (!domains) continue;
      for (const Json& domain : domains->members()) {
        if (domain.is(JsonKind::kNull)) continue;
        for (const Json& entity : domain.items())
          visit(dialogue_.is_sample(turn) ? turn - 1 : turn, domain.key(), entity);
      }
    }
  }

  void add_results(const std::vector<Json>& turns) {
    for_each_entity(turns, "db_results", [&](size_t turn, const std::string& domain, const Json& entity) {
      add_once(turn, domain, convlab_row(entity));
    });
  }

  /// CrossWOZ's results are just the names that the wizard picked for the response.
  void add_selections(const std::vector<Json>& turns) {
    const CrosswozDatabase& database = crosswoz_ ? *crosswoz_ : crosswoz_.emplace(source_);
    const std::string transcript = transcript_of(dialogue_);
    for_each_entity(turns, "db_results", [&](size_t turn, const std::string& domain, const Json& entity) {
      const std::string& name = entity.at("名称").string();
      if (const auto result = database.select(domain, name, transcript)) {
        add_once(turn, result->table, result->row);
      } else {
        report_.unplaced("selected results that the database lacks", name, dialogue_.id);
      }
    });
  }

  void add_lookups(const std::vector<Json>& turns, std::string_view dataset) {
    std::map<std::string, Row> previous;
    for (size_t turn = 0; turn < turns.size(); ++turn) {
      const auto states = turns[turn].find("state");
      if (!states) continue;
      for (const Json& state : states->members()) {
        const Row slots = convlab_row(state);
        if (std::exchange(previous[state.key()], slots) == slots) continue;
        const auto [table, fresh] = database_.try_emplace(state.key());
        if (fresh) table->second = read_database(source_, state.key());
        for (const Row& row : look_up(table->second, state, report_)) add_once(turn, state.key(), row);
      }
    }
    // CamRest's states label the user's words. MultiWOZ's wizard wrote the state along with the response.
    dialogue_.oracle = !given_.tables.empty() && dataset != "camrest";
  }

  /// A booking's reference is recorded with the very response that announces it.
  void add_bookings(const std::vector<Json>& turns) {
    for_each_entity(turns, "booked", [&](size_t turn, const std::string& domain, const Json& entity) {
      add_once(turn, domain + "_booking", convlab_row(entity));
      dialogue_.oracle = true;
    });
  }

  const Source& source_;
  Report& report_;
  std::map<std::string, std::vector<Row>> database_;  ///< by domain, read on first use
  std::optional<CrosswozDatabase> crosswoz_;
  Dialogue dialogue_;
  Knowledge given_;  ///< every row of its turns
};

}  // namespace

void import_convlab(Source& source, Output& output, Report& report) {
  const Member member = source.one_of(source.named("dialogues.json"), "ConvLab's data/dialogues.json");
  source.narrow_to(member.unpacked.parent_path());
  DialogueReader reader(source, report);
  for_each_record(source.read(member), member, JsonKind::kArray, [&](const Json& json, const auto& place) {
    const Dialogue dialogue = reader.read(json);
    output.add(dialogue, split_named_in(json.at("data_split").string()), place);
  });
}

}  // namespace polymath
