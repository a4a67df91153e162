// RiSAWOZ (Quan et al. 2020): task dialogues in twelve domains, with the rows that each turn looked up.
#include <map>
#include <set>

#include "common/errors.hpp"
#include "common/hash.hpp"
#include "common/text.hpp"
#include "dialogue/jsonl.hpp"
#include "importers/formats.hpp"
#include "importers/tables.hpp"

namespace polymath {
namespace {

constexpr std::string_view kDatabaseSuffix = "_db.json";
constexpr std::string_view kCountPrefix = "数据库检索结果";
constexpr std::string_view kTrainColumn = "车次信息";
constexpr std::string_view kFlightColumn = "航班信息";
constexpr std::string_view kCityColumn = "城市";
constexpr std::string_view kDateColumn = "日期";

/// The columns of each table. A printed row does not say which table it is from.
using Schemas = std::map<std::string, std::set<std::string>>;

Schemas read_schemas(const Source& source) {
  Schemas schemas;
  for (const Member& found :
       source.find([](const Member& file) { return file.name().ends_with(kDatabaseSuffix); })) {
    const std::string name = found.name();
    const auto [schema, fresh] = schemas.try_emplace(name.substr(0, name.size() - kDatabaseSuffix.size()));
    if (!fresh) continue;
    const JsonDocument document = source.read_json(source.one_of(source.named(name), name));
    for (const Json& row : document.root().items()) {
      for (const Json& column : row.members()) schema->second.insert(column.key());
    }
  }
  if (schemas.empty()) source.refuse_missing("RiSAWOZ's database, DB/DOMAIN_db.json");
  return schemas;
}

/// The narrowest table that has all of the row's columns.
std::optional<std::string> table_of(const Row& row, const Schemas& schemas) {
  std::optional<std::string> best;
  for (const auto& [table, columns] : schemas) {
    const bool fits = std::ranges::all_of(
        row, [&names = columns](const Attribute& column) { return names.contains(column.name); });
    if (fits && (!best || columns.size() < schemas.at(*best).size())) best = table;
  }
  return row.empty() ? std::nullopt : best;
}

Row parse_row(const Json& printed) {
  try {
    const JsonDocument document(python_to_json(printed.string()), "row");
    Row row = parse_attributes(document.root());
    lead_with(row, {"名称", "片名", "商品名称", "班号", kTrainColumn, kFlightColumn, kCityColumn});
    return row;
  } catch (const InputError&) {
    printed.refuse(fmt::format("must be a count or a printed row, not {}", quote(printed.string())));
  }
}

/// Speakers and the database disagree on the spaces and the case in a name.
std::string match_form(std::string_view text) {
  std::string plain = fold_case(text);
  std::erase(plain, ' ');
  return plain;
}

/// The number of a train or flight, such as G1970 in "G1970，FROM-TO".
bool says_number(std::string_view transcript, std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::string_view kCode = "0123456789abcdefghijklmnopqrstuvwxyz";
  name.remove_prefix(std::min(name.find_first_of(kCode), name.size()));
  const std::string_view code = name.substr(0, name.find_first_not_of(kCode));
  if (code.find_first_of(kDigits) == std::string_view::npos) return false;
  for (size_t at = transcript.find(code); at != std::string_view::npos; at = transcript.find(code, at + 1)) {
    if (transcript.find_first_not_of(kDigits, at + code.size()) == at + code.size()) return true;
  }
  return false;
}

bool is_named(const Row& row, std::string_view transcript) {
  const auto says = [&](std::string_view column) {
    const std::string value = match_form(cell_of(row, column));
    return !value.empty() && transcript.find(value) != std::string_view::npos;
  };
  const std::string& naming = row[0].name;
  if (naming == kCityColumn) return says(kCityColumn) && says(kDateColumn);
  const bool has_number = naming == kTrainColumn || naming == kFlightColumn;
  return says(naming) || (has_number && says_number(transcript, match_form(cell_of(row, naming))));
}

Dialogue read_dialogue(const Json& json, const Schemas& schemas, Report& report) {
  Dialogue dialogue{.id = json.at("dialogue_id").spelling(), .oracle = true};
  std::map<std::string, Row> looked_up;  // by their printed text
  for (const Json& exchange : json.at("dialogue").items()) {
    dialogue.turns.push_back({Role::kUser, exchange.at("user_utterance").string()});
    dialogue.turns.push_back({Role::kAssistant, exchange.at("system_utterance").string()});
    const auto results = exchange.find("db_results");
    if (!results) continue;
    for (const Json& result : results->items()) {
      const std::string_view text = trim(result.string());
      if (text.starts_with(kCountPrefix) || looked_up.contains(result.string())) continue;
      if (text.starts_with('{')) {
        looked_up.emplace(result.string(), parse_row(result));
      } else {
        report.unplaced("results that are neither a count nor a row", text, dialogue.id);
      }
    }
  }

  const std::string transcript = match_form(transcript_of(dialogue));
  for (const auto& [text, row] : looked_up) {
    if (const auto table = table_of(row, schemas); !table) {
      report.unplaced("rows that fit no table of the database", text, dialogue.id);
    } else if (!is_named(row, transcript)) {
      report.read("rows looked up but not named, left out");
    } else if (add_row(dialogue.knowledge, *table, row)) {
      report.read("supported rows");
    }
  }
  std::ranges::sort(dialogue.knowledge.tables, {}, &Table::name);
  for (Table& table : dialogue.knowledge.tables) {
    std::ranges::stable_sort(table.rows, {}, [](const Row& row) { return cell_of(row, row[0].name); });
  }
  if (dialogue.knowledge.tables.empty()) report.read("dialogues that name no row, kept");
  return dialogue;
}

/// The authors publish the same dialogues again for each task, and once more whole and by number of domains.
std::vector<Member> dialogue_files(const Source& source, Report& report) {
  std::vector<Member> files = source.find([](const Member& file) {
    const std::string name = file.name();
    return name.ends_with(".json") && !name.ends_with(kDatabaseSuffix) && name != "ontology.json";
  });
  const auto leave_out_if_any = [&](const auto& is_original, const auto& is_copy) {
    if (std::ranges::none_of(files, is_original)) return;
    std::erase_if(files, [&](const Member& file) {
      if (is_copy(file))
        report.unplaced("files for other tasks, or that repeat the corpus", file.path.string());
      return is_copy(file);
    });
  };
  const auto starting = [](std::string_view prefix) {
    return [prefix](const Member& file) { return file.name().starts_with(prefix); };
  };
  const auto is_source_data = [](const Member& file) { return file.folder() == "source-data"; };
  leave_out_if_any(is_source_data, std::not_fn(is_source_data));
  leave_out_if_any(starting("all_train"), starting("all_("));
  leave_out_if_any(starting("all_test"), starting("multi_test"));
  leave_out_if_any(starting("all_test"), starting("single_test"));
  return files;
}

}  // namespace

void import_risawoz(Source& source, Output& output, Report& report) {
  const Schemas schemas = read_schemas(source);
  source.refuse_damaged_archives();
  std::map<uint64_t, Path> first_files;  // by the hash of a dialogue
  for (const Member& member : dialogue_files(source, report)) {
    const std::optional<Split> split = split_named_in(member.name());
    if (!split && !output.has_listed_splits()) {
      report.unplaced("files whose name gives no split; --splits reads them", member.path.string());
      continue;
    }
    const std::string text = source.read(member);
    // The file of --splits may well lie among the dialogues.
    if (!split && trim(without_byte_order_mark(text)).starts_with('{')) {
      report.unplaced("files that are no list of dialogues", member.path.string());
      continue;
    }
    for_each_record(text, member, JsonKind::kArray, [&](const Json& json, const auto& place) {
      const Dialogue dialogue = read_dialogue(json, schemas, report);
      const Path& first = first_files.emplace(mix(0, format_dialogue(dialogue)), member.path).first->second;
      // A sample of the corpus repeats its dialogues, which does no harm where ids decide the split.
      if (first != member.path && output.has_listed_splits()) {
        report.unplaced("copies of a dialogue in another file", dialogue.id);
      } else {
        output.add(dialogue, split, place);
      }
    });
  }
}

}  // namespace polymath
