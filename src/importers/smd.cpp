// ConvLab's release of SMD (Eric et al. 2017), in the form of GLMP's files, as published scores use.
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <span>

#include "common/text.hpp"
#include "importers/formats.hpp"
#include "importers/tables.hpp"

namespace polymath {
namespace {

using Words = std::vector<std::string>;

// In GLMP's order.
constexpr std::array kPlaceColumns = {"poi", "distance", "traffic_info", "poi_type", "address"};
constexpr std::array kEventColumns = {"event", "time", "date", "party", "room", "agenda"};

constexpr size_t kLongestEntity = 200;
/// Last words that the entities spell one way and the speakers another.
constexpr auto kSpokenEndings = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"ave", "avenue"}, {"dr", "drive"}, {"miles", "mile"}});

bool is_in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter > 0x7f; }

bool is_number(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_temperature(std::string_view word) {
  return word.ends_with('f') && is_number(word.substr(0, word.size() - 1));
}

/// Words and single marks, in lower case.
Words split_pieces(std::string_view text) {
  std::string folded = fold_case(text);
  boost::replace_all(folded, "’", "'");
  boost::replace_all(folded, "\u00a0", " ");
  Words pieces;
  for (auto start = folded.begin(); start != folded.end();) {
    const auto end = is_in_word(*start) ? std::find_if_not(start, folded.end(), is_in_word) : start + 1;
    if (static_cast<unsigned char>(*start) > ' ') pieces.emplace_back(start, end);
    start = end;
  }
  return pieces;
}

Words plain_words(std::string_view text) {
  Words words;
  std::string_view previous;
  for (const std::string& piece : split_pieces(text)) {
    if (piece == "re" && previous == "'") {
      words.emplace_back("are");
    } else if ((piece == "am" || piece == "pm") && is_number(previous)) {
      words.back() += piece;
    } else if (piece != "." && piece != "'") {
      // "60-70F" names two temperatures.
      if (is_temperature(piece) && previous == "-" && words.size() > 1 && is_number(words.end()[-2]))
        words.end()[-2] += 'f';
      words.push_back(piece);
    }
    previous = piece;
  }
  return words;
}

/// "Gas stations", "113 Arbol Drive" and "doctor's appointment" are mentions too.
std::vector<Words> other_mentions(const Words& words) {
  if (words.size() < 2) return {};
  std::vector<Words> mentions;
  const auto end_with = [&](std::string_view ending) { mentions.emplace_back(words).back() = ending; };
  const std::string& last = words.back();
  end_with(last.ends_with('y') ? last.substr(0, last.size() - 1) + "ies" : last + "s");
  for (const auto& [written, spoken] : kSpokenEndings) {
    if (last == written) end_with(spoken);
  }
  if (words == Words{"doctor", "appointment"})
    mentions.insert(mentions.end(), {{"doctor", "s", last}, {"doctors", last}});
  return mentions;
}

/// Spells SMD's text as GLMP's files do. docs/corpora.md states the rules.
class SmdSpelling {
 public:
  /// Takes its entities from the `possible_values` of a ConvLab ontology.
  explicit SmdSpelling(const Json& ontology) {
    for (const Json& domain : ontology.at("domains").members()) {
      for (const Json& slot : domain.at("slots").members()) {
        const auto values = slot.find("possible_values");
        if (!values) continue;
        for (const Json& value : values->items()) {
          if (value.string().size() > kLongestEntity)
            value.refuse(fmt::format("is longer than {} bytes", kLongestEntity));
          add(value.string());
          // GLMP also counts "yoga" for "yoga activity", "5th" for "the 5th" and "jill" for "jills house".
          const Words words = plain_words(value.string());
          if (words.size() != 2) continue;
          if (words[1] == "activity" || words[1] == "appointment") add(words[0]);
          if (words[0] == "the" && slot.key() == "date") add(words[1]);
          if (words[1] == "house" && slot.key() == "poi") add(words[0].substr(0, words[0].size() - 1));
        }
      }
    }
  }

  /// In lower case, with each entity as one word.
  Words words_of(std::string_view text) const {
    const Words plain = plain_words(text);
    Words words;
    for (auto start = plain.begin(); start != plain.end();) {
      Words mention(start, start + std::min<ptrdiff_t>(longest_mention_, plain.end() - start));
      while (!mention.empty() && !entity_by_mention_.contains(mention)) mention.pop_back();
      words.push_back(mention.empty() ? *start : entity_by_mention_.at(mention));
      start += std::max<ptrdiff_t>(std::ssize(mention), 1);
    }
    return words;
  }

  /// Each once, in order.
  Words entities_among(const Words& words) const {
    Words found;
    for (const std::string& word : words) {
      if (entities_.contains(word) && std::ranges::count(found, word) == 0) found.push_back(word);
    }
    return found;
  }

 private:
  void add(std::string_view value) {
    const Words words = plain_words(value);
    if (words.empty()) return;
    // An entity keeps its full stops, as in p_._f_._changs.
    Words pieces = split_pieces(value);
    std::erase(pieces, "'");
    const std::string entity = boost::join(pieces, "_");
    entities_.insert(entity);
    entity_by_mention_[words] = entity;
    for (const Words& mention : other_mentions(words)) entity_by_mention_.try_emplace(mention, entity);
    longest_mention_ = std::max(longest_mention_, words.size() + 1);
  }

  std::map<Words, std::string> entity_by_mention_;
  std::set<std::string> entities_;
  size_t longest_mention_ = 0;
};

class SmdReader {
 public:
  SmdReader(const Json& ontology, Report& report) : spelling_(ontology), report_(report) {}

  Dialogue read(const Json& json) const {
    if (const Json dataset = json.at("dataset"); dataset.string() != "kvret")
      dataset.refuse(fmt::format("is {}, not SMD's 'kvret'; import it as convlab", quote(dataset.string())));
    Dialogue dialogue{.id = json.at("dialogue_id").spelling()};
    const std::vector<Json> turns = json.at("turns").items();
    for (size_t turn = 0; turn + 1 < turns.size(); turn += 2)
      add_exchange(words_said(turns[turn], "user"), words_said(turns[turn + 1], "system"), dialogue);
    if (turns.size() % 2 == 1) report_.read("last turns with no answer, left out");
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
      report_.unplaced("exchanges with an empty turn", dialogue.id);
      return;
    }
    dialogue.turns.push_back({Role::kUser, boost::join(user, " ")});
    dialogue.turns.push_back({Role::kAssistant, boost::join(system, " "), spelling_.entities_among(system)});
  }

  void add_tables(const Json& results, Knowledge& knowledge) const {
    for (const Json& domain : results.members()) {
      for (const Json& entity : domain.items()) {
        for (const Row& row : rows_of(domain.key(), entity))
          report_.read(add_row(knowledge, domain.key(), row) ? "rows" : "repeated rows, given once");
      }
    }
  }

  std::vector<Row> rows_of(std::string_view domain, const Json& entity) const {
    if (domain == "navigate") return {row_of(entity, kPlaceColumns)};
    if (domain == "schedule") return {row_of(entity, kEventColumns)};
    if (domain != "weather") entity.refuse("SMD's domains are navigate, schedule and weather");
    std::vector<Row> rows = {{cell("date", "today"), spelled_cell("day", entity.at("today").string())}};
    for (const std::string_view day : kWeekdays) {
      if (const auto forecast = entity.find(day))
        rows.push_back(forecast_row(entity.at("location").string(), *forecast));
    }
    return rows;
  }

  Row row_of(const Json& entity, std::span<const char* const> columns) const {
    Row row;
    for (const char* column : columns) {
      if (const std::string& value = entity.at(column).spelling(); value != "-")
        row.push_back(spelled_cell(column, value));
    }
    return row;
  }

  Row forecast_row(std::string_view location, const Json& forecast) const {
    const std::string& text = forecast.string();
    const auto parts = split_forecast(text);
    if (!parts)
      forecast.refuse(fmt::format("must be such as 'fog, low of 20F, high of 40F', not {}", quote(text)));
    const auto [weather, low, high] = *parts;
    return {spelled_cell("location", location), spelled_cell("day", forecast.key()),
            spelled_cell("weather", weather), spelled_cell("low", low), spelled_cell("high", high)};
  }

  Attribute spelled_cell(std::string_view column, std::string_view value) const {
    return cell(column, boost::join(spelling_.words_of(value), "_"));
  }

  SmdSpelling spelling_;
  Report& report_;
};

}  // namespace

void import_smd(Source& source, Output& output, Report& report) {
  const Member dialogues = source.one_of(source.named("dialogues.json"), "ConvLab's data/dialogues.json");
  source.narrow_to(dialogues.unpacked.parent_path());
  const Member entities = source.one_of(source.named("ontology.json"), "ConvLab's data/ontology.json");
  const JsonDocument ontology = source.read_json(entities);
  const SmdReader reader(ontology.root(), report);
  const auto add = [&](const Json& json, const std::string& place) {
    const Dialogue dialogue = reader.read(json);
    if (dialogue.turns.empty()) {
      report.unplaced("dialogues with no exchange", dialogue.id);
    } else {
      output.add(dialogue, split_named_in(json.at("data_split").string()), place);
    }
  };
  for_each_record(source.read(dialogues), dialogues, JsonKind::kArray, add);
}

}  // namespace polymath
