// ConvLab's release of SMD (Eric et al. 2017), brought into the form of GLMP's files, on which the published
// scores were measured.
#include <fmt/ranges.h>

#include <array>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "importers/formats.hpp"
#include "importers/records.hpp"
#include "importers/smd_text.hpp"
#include "importers/tables.hpp"

namespace polymath {
namespace {

using Words = SmdSpelling::Words;

// In GLMP's order.
constexpr std::array kPlaceColumns = {"poi", "distance", "traffic_info", "poi_type", "address"};
constexpr std::array kEventColumns = {"event", "time", "date", "party", "room", "agenda"};
constexpr std::array kForecastDays = {"monday", "tuesday",  "wednesday", "thursday",
                                      "friday", "saturday", "sunday"};

std::string joined(const Words& words, std::string_view glue) {
  return fmt::to_string(fmt::join(words, glue));
}

class SmdReader {
 public:
  SmdReader(const Json& ontology, Report& report) : spelling_(ontology), report_(&report) {}

  Dialogue read(const Json& json) const {
    if (const Json dataset = json.at("dataset"); dataset.string() != "kvret")
      dataset.refuse(fmt::format("is {}, not SMD's 'kvret'; import it as convlab", quote(dataset.string())));
    Dialogue dialogue{.id = json.at("dialogue_id").spelling()};
    const std::vector<Json> turns = json.at("turns").items();
    for (size_t turn = 0; turn + 1 < turns.size(); turn += 2)
      add_exchange(words_said(turns[turn], "user"), words_said(turns[turn + 1], "system"), dialogue);
    if (turns.size() % 2 == 1) report_->read("last turns with no answer, left out");
    // Every system turn repeats the dialogue's whole table.
    if (turns.size() > 1) add_tables(turns[1].at("db_results"), dialogue.knowledge);
    return dialogue;
  }

 private:
  Words words_said(const Json& turn, std::string_view speaker) const {
    if (turn.at("speaker").string() != speaker)
      turn.at("speaker").refuse(fmt::format("must be '{}', since the two take turns", speaker));
    return spelling_.words_of(turn.at("utterance").string());
  }

  void add_exchange(const Words& user, const Words& system, Dialogue& dialogue) const {
    if (user.empty() || system.empty()) {
      report_->unplaced("exchanges with an empty turn", dialogue.id);
      return;
    }
    dialogue.turns.push_back({Role::kUser, joined(user, " ")});
    dialogue.turns.push_back({Role::kAssistant, joined(system, " "), spelling_.entities_among(system)});
  }

  void add_tables(const Json& results, Knowledge& knowledge) const {
    for (const Json& domain : results.members()) {
      for (const Json& entity : domain.items()) {
        for (const Row& row : rows_of(domain.key(), entity))
          report_->read(add_row(knowledge, domain.key(), row) ? "rows" : "repeated rows, given once");
      }
    }
  }

  std::vector<Row> rows_of(std::string_view domain, const Json& entity) const {
    if (domain == "navigate") return {row_of(entity, kPlaceColumns)};
    if (domain == "schedule") return {row_of(entity, kEventColumns)};
    if (domain != "weather") entity.refuse("SMD's domains are navigate, schedule and weather");
    std::vector<Row> rows = {{{"date", {"today"}}, cell("day", entity.at("today").string())}};
    for (const char* day : kForecastDays) {
      if (const auto forecast = entity.find(day))
        rows.push_back(forecast_row(entity.at("location").string(), *forecast));
    }
    return rows;
  }

  Row row_of(const Json& entity, std::span<const char* const> columns) const {
    Row row;
    for (const char* column : columns) {
      if (const std::string& value = entity.at(column).spelling(); value != "-")
        row.push_back(cell(column, value));
    }
    return row;
  }

  Row forecast_row(std::string_view location, const Json& forecast) const {
    constexpr std::string_view kLow = ", low of ";
    constexpr std::string_view kHigh = ", high of ";
    const std::string_view text = forecast.string();
    const size_t low = text.find(kLow);
    const size_t high = text.find(kHigh, low);
    if (high == std::string_view::npos)
      forecast.refuse(fmt::format("must be such as 'fog, low of 20F, high of 40F', not {}", quote(text)));
    return {cell("location", location), cell("day", forecast.key()), cell("weather", text.substr(0, low)),
            cell("low", text.substr(0, high).substr(low + kLow.size())),
            cell("high", text.substr(high + kHigh.size()))};
  }

  Attribute cell(std::string column, std::string_view value) const {
    return {std::move(column), {joined(spelling_.words_of(value), "_")}};
  }

  SmdSpelling spelling_;
  Report* report_;
};

}  // namespace

void import_smd(Source& source, Output& output, Report& report) {
  const Member dialogues = source.one_of(source.named("dialogues.json"), "ConvLab's data/dialogues.json");
  source.narrow_to(dialogues.unpacked.parent_path());
  source.refuse_damaged_archives();
  const Member entities = source.one_of(source.named("ontology.json"), "ConvLab's data/ontology.json");
  const JsonDocument ontology(source.read(entities), entities.path.string());
  const SmdReader reader(ontology.root(), report);
  for_each_record(source.read(dialogues), dialogues, JsonKind::kArray,
                  [&](const Json& json, const auto& place) {
                    const Dialogue dialogue = reader.read(json);
                    if (dialogue.turns.empty()) {
                      report.unplaced("dialogues with no exchange", dialogue.id);
                    } else {
                      output.add(dialogue, split_named_in(json.at("data_split").string()), place);
                    }
                  });
}

}  // namespace polymath
