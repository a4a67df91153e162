// The text format of GLMP (Wu et al. 2019), in which CamRest, SMD and MultiWOZ 2.1 are usually compared:
//   #DOMAIN#
//   0 SUBJECT COLUMN VALUE
//   1 USER<tab>SYSTEM<tab>['GOLD', 'ENTITIES']
#include <charconv>
#include <ranges>
#include <set>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "dialogue/jsonl.hpp"
#include "importers/formats.hpp"
#include "importers/tables.hpp"

namespace polymath {
namespace {

using WordViews = std::vector<std::string_view>;

/// CamRest alone has no headers.
constexpr std::string_view kDefaultDomain = "restaurant";

bool holds(const Row& row, std::string_view value) {
  return std::ranges::any_of(row, [&](const Attribute& column) { return column.values[0] == value; });
}

/// Rebuilds the rows of one dialogue from its lines of knowledge.
class RowBuilder {
 public:
  /// False for a line of no known shape.
  bool add(const WordViews& words, std::string_view domain) {
    const size_t size = words.size();
    const bool is_forecast = std::ranges::count(kWeekdays, words[1]) > 0;
    if (size == 2) {
      if (is_forecast) rows_.push_back({{cell("date", words[0]), cell("day", words[1])}});
      return is_forecast;
    }
    if (words[size - 2] == "poi" || words[size - 2] == "name") {
      // "VALUES... name NAME" opens a row, with values that the next lines state again under their columns.
      rows_.push_back({{cell(words[size - 2], words.back())}, {words.begin(), words.end() - 2}});
    } else if (is_forecast && size <= 4) {
      set({cell("location", words[0]), cell("day", words[1])},
          cell(size == 3 ? "weather" : words[2], words.back()));
    } else if (size == 3) {
      const char* key = domain == "schedule" ? "event" : domain == "navigate" ? "poi" : "name";
      set({cell(key, words[0])}, cell(words[1], words[2]));
    } else {
      return false;
    }
    return true;
  }

  void finish(std::string_view table, Dialogue& dialogue, Report& report) const {
    for (const auto& [row, announced] : rows_) {
      report.read(add_row(dialogue.knowledge, table, row) ? "rows" : "repeated rows, given once");
      for (const std::string_view value : announced) {
        if (!holds(row, value)) report.unplaced("values that no line gives a column", value, dialogue.id);
      }
      // MultiWOZ's numbers of matches and booking references were copied out of the responses.
      dialogue.oracle = dialogue.oracle || !cell_of(row, "choice").empty() || !cell_of(row, "ref").empty();
    }
  }

 private:
  struct Draft {
    Row row;
    WordViews announced;
  };

  /// A column that comes again opens another row, as for two meetings in one calendar.
  void set(const Row& key, const Attribute& value) {
    const auto latest = std::ranges::find_if(rows_.rbegin(), rows_.rend(), [&](const Draft& draft) {
      return std::ranges::equal(key, draft.row | std::views::take(key.size()), {}, &Attribute::values,
                                &Attribute::values);
    });
    if (latest == rows_.rend()) {
      rows_.emplace_back(Draft{key}).row.push_back(value);
    } else if (cell_of(latest->row, value.name).empty()) {
      latest->row.push_back(value);
    } else {
      Row row(latest->row.begin(), latest->row.begin() + std::ssize(key));
      rows_.emplace_back(Draft{std::move(row)}).row.push_back(value);
    }
  }

  std::vector<Draft> rows_;
};

/// Ends dialogues by headers and turn numbers, so that missing or extra blank lines do not matter.
class FileReader {
 public:
  FileReader(const Member& member, Output& output, Report& report)
      : file_(member.path.string()), stem_(member.path.stem().string()), output_(output), report_(report) {}

  void read(std::string_view text) {
    for (const std::string_view line : split_lines(text)) {
      ++line_;
      if (find_invalid_utf8(line) != std::string_view::npos || line.find('\0') != std::string_view::npos) {
        refuse("{}: these bytes are not UTF-8 text; save the file as UTF-8", place());
      }
      if (const std::string_view content = trim(without_byte_order_mark(line)); !content.empty())
        read_line(content);
    }
    finish();
    if (dialogues_ == 0) refuse("{}: the file is empty", file_);
  }

 private:
  struct Draft {
    std::string place;  ///< of its first line
    std::string_view domain = kDefaultDomain;
    RowBuilder rows;
    Dialogue dialogue;
    size_t last_number = 0;
  };

  std::string place() const { return fmt::format("{}:{}", file_, line_); }

  void read_line(std::string_view line) {
    const bool is_header = line.size() > 2 && line.starts_with('#') && line.ends_with('#');
    size_t number = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), number);
    const std::string_view rest = line.substr(end - line.data());
    if (!is_header && (error != std::errc() || !(rest.starts_with(' ') || rest.starts_with('\t')))) {
      refuse("{}: must be #DOMAIN#, or a number and then knowledge or a turn, not {}", place(), quote(line));
    }
    if (is_header || (draft_.last_number > 0 && number <= 1)) finish();
    if (draft_.place.empty()) draft_.place = place();
    if (is_header) {
      draft_.domain = line.substr(1, line.size() - 2);
    } else if (number == 0) {
      read_knowledge(rest);
    } else {
      read_exchange(number, rest);
    }
  }

  void read_knowledge(std::string_view line) {
    const WordViews words = split_on_blanks(line);
    if (words.size() < 2 || line.find('\t') != std::string_view::npos) {
      refuse("{}: a line of knowledge must be '0 SUBJECT COLUMN VALUE'", place());
    }
    report_.read("lines of knowledge");
    if (!draft_.rows.add(words, draft_.domain))
      report_.unplaced("lines of knowledge of no known shape", place());
  }

  void read_exchange(size_t number, std::string_view line) {
    if (number <= draft_.last_number || (draft_.last_number == 0 && number != 1)) {
      refuse("{}: the turn is numbered {}, where {} is due", place(), number, draft_.last_number + 1);
    }
    if (number > draft_.last_number + 1) report_.unplaced("gaps in the numbers of turns", place());
    draft_.last_number = number;
    if (const auto tabs = std::ranges::count(line, '\t'); tabs != 2) {
      refuse("{}: a turn has 3 fields between tabs (user, system, entities), not {}", place(), tabs + 1);
    }
    const size_t first = line.find('\t');
    const size_t second = line.rfind('\t');
    draft_.dialogue.turns.push_back({Role::kUser, std::string(trim(line.substr(0, first)))});
    draft_.dialogue.turns.push_back({Role::kAssistant, std::string(trim(line.substr(first, second - first))),
                                     gold_entities(line.substr(second + 1))});
  }

  std::optional<std::vector<std::string>> gold_entities(std::string_view field) const {
    try {
      const JsonDocument document(python_to_json(field), file_);
      return parse_entities(document.root());
    } catch (const InputError&) {
      refuse("{}: the third field must be a list such as ['a', 'b'], not {}", place(), quote(field));
    }
  }

  void count_gold_entities(const Dialogue& dialogue) const {
    const std::vector<Row> rows =
        dialogue.knowledge.tables.empty() ? std::vector<Row>() : dialogue.knowledge.tables[0].rows;
    for (const Turn& turn : dialogue.turns) {
      for (const std::string& entity : turn.entities.value_or(std::vector<std::string>())) {
        const bool is_cell = std::ranges::any_of(rows, [&](const Row& row) { return holds(row, entity); });
        report_.read(is_cell ? "gold entities that are a cell" : "gold entities that are no cell");
      }
    }
  }

  void finish() {
    if (draft_.place.empty()) return;
    draft_.dialogue.id = fmt::format("{}/{}", stem_, dialogues_++);
    draft_.rows.finish(draft_.domain, draft_.dialogue, report_);
    count_gold_entities(draft_.dialogue);
    output_.add(draft_.dialogue, split_named_in(stem_), draft_.place);
    draft_ = Draft();
  }

  std::string file_;
  std::string stem_;
  Output& output_;
  Report& report_;
  size_t line_ = 0;
  size_t dialogues_ = 0;
  Draft draft_;
};

}  // namespace

void import_glmp(Source& source, Output& output, Report& report) {
  constexpr std::array<std::string_view, 5> kNames = {"train.txt", "dev.txt", "val.txt", "valid.txt",
                                                      "test.txt"};
  std::set<Path> folders;
  std::string listing;
  for (const Member& file :
       source.find([&](const Member& file) { return std::ranges::count(kNames, file.name()) > 0; })) {
    if (folders.insert(file.unpacked.parent_path()).second)
      listing += "\n  " + file.path.parent_path().string();
  }
  if (folders.empty()) source.refuse_missing("train.txt, dev.txt or test.txt");
  if (folders.size() > 1) refuse("there is more than one corpus here; give just one as SOURCE:{}", listing);
  source.narrow_to(*folders.begin());
  source.for_each_named(
      kNames, [&](const Member& member) { FileReader(member, output, report).read(source.read(member)); });
}

}  // namespace polymath
