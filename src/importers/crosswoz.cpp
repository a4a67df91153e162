// CrossWOZ (Zhu et al. 2020): task dialogues about Beijing, each with the rows that its wizard selected
// or, with no oracle, sharing the whole database.
#include "importers/crosswoz.hpp"

#include "common/errors.hpp"
#include "common/text.hpp"
#include "dialogue/jsonl.hpp"
#include "importers/formats.hpp"
#include "importers/tables.hpp"

namespace polymath {
namespace {

struct Domain {
  std::string_view name;
  const char* table;
};

constexpr std::array kDomains = {Domain{"景点", "attraction"}, Domain{"酒店", "hotel"},
                                 Domain{"地铁", "metro"}, Domain{"餐馆", "restaurant"}};
constexpr std::array<std::string_view, 3> kFiles = {"train.json", "val.json", "test.json"};
constexpr std::string_view kTaxiDomain = "出租";
constexpr std::string_view kDomainColumn = "领域";
constexpr std::string_view kNameColumn = "名称";

/// The dialogues hold these placeholders for every car and number plate.
Row taxi_row() { return {{"车型", {"#CX"}}, {"车牌", {"#CP"}}}; }

/// A metro result starts with "(origin)" or "(destination)".
std::string name_in(std::string_view selected) {
  for (const std::string_view end : {"(起点)", "(终点)"}) {
    if (selected.starts_with(end)) selected.remove_prefix(end.size());
  }
  return std::string(trim(selected));
}

Dialogue read_turns(const Json& json) {
  Dialogue dialogue{.id = json.key()};
  for (const Json& message : json.at("messages").items())
    dialogue.turns.push_back({role_of(message.at("role"), "usr", "sys"), message.at("content").string()});
  return dialogue;
}

Dialogue read_with_selected_rows(const Json& json, const CrosswozDatabase& database, Report& report) {
  Dialogue dialogue = read_turns(json);
  dialogue.oracle = true;
  std::set<std::pair<std::string, std::string>> selections;
  for (const Json& message : json.at("messages").items()) {
    const auto states = message.find("sys_state");
    if (!states) continue;
    for (const Json& state : states->members()) {
      const auto results = state.find("selectedResults");
      if (!results) continue;
      for (const Json& result : results->items()) selections.emplace(state.key(), name_in(result.string()));
    }
  }

  const std::string transcript = transcript_of(dialogue);
  for (const auto& [domain, name] : selections) {
    if (const auto result = database.select(domain, name, transcript); !result) {
      report.unplaced("selected results that the database lacks", name, dialogue.id);
    } else if (add_row(dialogue.knowledge, result->table, result->row)) {
      report.read("supported rows");
    }
  }
  std::ranges::sort(dialogue.knowledge.tables, {}, &Table::name);
  return dialogue;
}

Path folder_above_database(const Member& table) {
  const Path folder = table.unpacked.parent_path();
  return folder.filename() == "database" ? folder.parent_path() : folder;
}

/// The authors' repository also holds MultiWOZ and CamRest under the same file names, but they have no metro.
Path corpus_folder(const Source& source) {
  const std::vector<Member> metros = source.named("metro_db.json");
  std::set<Path> folders;
  std::string listing;
  for (const Member& metro : metros) {
    const Path folder = folder_above_database(metro);
    const auto is_dialogues = [&](const Member& file) {
      return std::ranges::count(kFiles, file.name()) > 0 && file.unpacked.parent_path() == folder;
    };
    if (source.find(is_dialogues).empty()) continue;
    if (folders.insert(folder).second) listing += "\n  " + folder.string();
  }
  if (folders.size() > 1) refuse("there is more than one corpus here; give just one as SOURCE:{}", listing);
  if (folders.size() == 1) return *folders.begin();
  return folder_above_database(source.one_of(metros, "CrossWOZ's database/metro_db.json"));
}

void add_dialogues(const Source& source, Output& output, const std::function<Dialogue(const Json&)>& read) {
  const bool found = source.for_each_named(kFiles, [&](const Member& member) {
    for_each_record(source.read(member), member, JsonKind::kObject, [&](const Json& json, const auto& place) {
      output.add(read(json), split_named_in(member.name()), place);
    });
  });
  if (!found) source.refuse_missing("train.json, val.json or test.json beside CrossWOZ's database");
}

}  // namespace

CrosswozDatabase::CrosswozDatabase(const Source& source) {
  for (const Domain& domain : kDomains) {
    const std::string file = fmt::format("{}_db.json", domain.table);
    const JsonDocument document = source.read_json(source.one_of(source.named(file), "CrossWOZ's " + file));
    std::vector<Row>& rows = tables_[domain.table];
    auto& by_name = rows_by_name_[domain.table];
    for (const Json& entry : document.root().items()) {
      const std::vector<Json> pair = entry.items();
      if (pair.size() != 2) entry.refuse("must be [name, row]");
      Row row = parse_attributes(pair[1]);
      std::erase_if(row, [](const Attribute& column) { return column.name == kDomainColumn; });
      lead_with(row, {kNameColumn});
      for (const Json& column : pair[1].members()) {
        if (column.is(JsonKind::kArray)) list_columns_.insert(column.key());
      }
      if (!by_name.emplace(pair[0].string(), rows.size()).second) {
        entry.refuse(fmt::format("the name {} is repeated", quote(pair[0].string())));
      }
      rows.push_back(std::move(row));
    }
  }
}

std::optional<CrosswozDatabase::Result> CrosswozDatabase::select(std::string_view domain,
                                                                 std::string_view selected,
                                                                 std::string_view transcript) const {
  if (domain == kTaxiDomain) return Result{"taxi", taxi_row()};
  const auto* known = std::ranges::find(kDomains, domain, &Domain::name);
  if (known == kDomains.end()) return std::nullopt;
  const auto& rows = rows_by_name_.at(known->table);
  const auto found = rows.find(name_in(selected));
  if (found == rows.end()) return std::nullopt;

  Result result{known->table, tables_.at(known->table)[found->second]};
  for (Attribute& column : result.row) {
    const bool is_list = list_columns_.contains(column.name);
    std::erase_if(column.values, [&](const std::string& value) {
      return value.empty() || (is_list && transcript.find(value) == std::string_view::npos);
    });
  }
  return result;
}

std::vector<Table> CrosswozDatabase::all_tables() const {
  std::vector<Table> tables = {{std::string(kTaxiDomain), {taxi_row()}}};
  for (const Domain& domain : kDomains) {
    if (!tables_.at(domain.table).empty())
      tables.push_back({std::string(domain.name), tables_.at(domain.table)});
  }
  return tables;
}

void import_crosswoz(Source& source, Output& output, Report& report) {
  source.narrow_to(corpus_folder(source));
  const CrosswozDatabase database(source);
  add_dialogues(source, output,
                [&](const Json& json) { return read_with_selected_rows(json, database, report); });
}

void import_crosswoz_open(Source& source, Output& output, Report& /*report*/) {
  source.narrow_to(corpus_folder(source));
  for (const Table& table : CrosswozDatabase(source).all_tables()) output.add_shared(table);
  add_dialogues(source, output, read_turns);
}

}  // namespace polymath
