// ConvLab-3's unified format (Zhu et al. 2023), in which many corpora are published as one data.zip each.
#include <utility>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "importers/convlab_database.hpp"
#include "importers/crosswoz.hpp"
#include "importers/formats.hpp"
#include "importers/records.hpp"
#include "importers/tables.hpp"

namespace polymath {
namespace {

Role speaker_of(const Json& json) {
  if (json.string() == "user") return Role::kUser;
  if (json.string() == "system") return Role::kAssistant;
  json.refuse(fmt::format("must be 'user' or 'system', not {}", quote(json.string())));
}

/// Visits the entities of a member such as `"db_results": {"hotel": [{...}, {...}]}`.
void for_each_entity(const Json& turn, std::string_view key,
                     const std::function<void(const std::string& domain, const Json& entity)>& visit) {
  const auto domains = turn.find(key);
  if (!domains) return;
  for (const Json& domain : domains->members()) {
    if (domain.is(JsonKind::kNull)) continue;
    for (const Json& entity : domain.items()) visit(domain.key(), entity);
  }
}

class DialogueReader {
 public:
  DialogueReader(const Source& source, Report& report)
      : source_(&source), report_(&report), database_(source, report) {}

  Dialogue read(const Json& json) {
    dialogue_ = {.id = json.at("dialogue_id").spelling()};
    given_ = {};
    const std::vector<Json> turns = json.at("turns").items();
    for (const Json& turn : turns) {
      dialogue_.turns.push_back({speaker_of(turn.at("speaker")), turn.at("utterance").string()});
    }
    const auto named = json.find("dataset");
    const std::string dataset = named ? named->string() : "";
    if (dataset == "crosswoz") {
      dialogue_.oracle = true;
      if (crosswoz_ || !source_->named("metro_db.json").empty()) {
        add_selections(turns);
      } else {
        add_results(turns);
      }
    } else {
      add_results(turns);
      if (given_.tables.empty()) add_lookups(turns, dataset);
      add_bookings(turns);
    }
    if (given_.tables.empty()) report_->read("dialogues without a row, kept");
    return dialogue_;
  }

 private:
  /// A sample sees the knowledge of all the turns before it, so a row is given once.
  void give(size_t turn, std::string_view table, const Row& row) {
    const bool fresh = add_row(given_, table, row);
    if (fresh) add_row(dialogue_.turns[turn].knowledge, table, row);
    report_->read(fresh ? "rows" : "repeated rows, given once");
  }

  /// A system turn holds the results that it answers from; the turn before it asked for them.
  size_t asking_turn(size_t turn) const { return dialogue_.is_sample(turn) ? turn - 1 : turn; }

  void add_results(const std::vector<Json>& turns) {
    for (size_t turn = 0; turn < turns.size(); ++turn) {
      for_each_entity(turns[turn], "db_results", [&](const std::string& domain, const Json& entity) {
        give(asking_turn(turn), domain, convlab_row(entity));
      });
    }
  }

  /// CrossWOZ's results are just the names that the wizard picked for the response.
  void add_selections(const std::vector<Json>& turns) {
    if (!crosswoz_) crosswoz_.emplace(*source_);
    const CrosswozDatabase& database = *crosswoz_;
    const std::string transcript = transcript_of(dialogue_);
    for (size_t turn = 0; turn < turns.size(); ++turn) {
      for_each_entity(turns[turn], "db_results", [&](const std::string& domain, const Json& entity) {
        const std::string& name = entity.at("名称").string();
        if (const auto result = database.select(domain, name, transcript)) {
          give(asking_turn(turn), result->table, result->row);
        } else {
          report_->unplaced("selected results that the database lacks",
                            fmt::format("{} in {}", quote(name), dialogue_.id));
        }
      });
    }
  }

  void add_lookups(const std::vector<Json>& turns, std::string_view dataset) {
    std::map<std::string, Row> previous;
    for (size_t turn = 0; turn < turns.size(); ++turn) {
      const auto states = turns[turn].find("state");
      if (!states) continue;
      for (const Json& state : states->members()) {
        const Row slots = convlab_row(state);
        if (std::exchange(previous[state.key()], slots) == slots) continue;
        for (const Row& row : database_.look_up(state)) give(turn, state.key(), row);
      }
    }
    // CamRest's states label the user's words. MultiWOZ's wizard wrote the state along with the response.
    dialogue_.oracle = !given_.tables.empty() && dataset != "camrest";
  }

  /// A booking's reference is recorded with the very response that announces it.
  void add_bookings(const std::vector<Json>& turns) {
    for (size_t turn = 0; turn < turns.size(); ++turn) {
      for_each_entity(turns[turn], "booked", [&](const std::string& domain, const Json& entity) {
        give(asking_turn(turn), domain + "_booking", convlab_row(entity));
        dialogue_.oracle = true;
      });
    }
  }

  const Source* source_;
  Report* report_;
  ConvlabDatabase database_;
  std::optional<CrosswozDatabase> crosswoz_;
  Dialogue dialogue_;
  Knowledge given_;  ///< every row of its turns
};

}  // namespace

void import_convlab(Source& source, Output& output, Report& report) {
  const Member member = source.one_of(source.named("dialogues.json"), "ConvLab's data/dialogues.json");
  source.narrow_to(member.unpacked.parent_path());
  source.refuse_damaged_archives();
  DialogueReader reader(source, report);
  for_each_record(source.read(member), member, JsonKind::kArray, [&](const Json& json, const auto& place) {
    const Dialogue dialogue = reader.read(json);
    output.add(dialogue, split_named_in(json.at("data_split").string()), place);
  });
}

}  // namespace polymath
