#include "models/lm/briefing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "common/utf8.hpp"
#include "models/history.hpp"
#include "models/lm/references.hpp"
#include "text/amounts.hpp"

namespace polymath::lm {
namespace {

constexpr size_t kMostShownColumns = 24;
constexpr size_t kMostHiddenColumns = 64;
constexpr size_t kMostListed = 8;  // of a list's values, or of the records that fit
constexpr size_t kMostComparedColumns = 3;
constexpr int64_t kMostRareValues = 12;  // new at one turn
constexpr size_t kLongestShown = 160;    // bytes

/// A, B, ... Z, AA, AB, ...
std::string letters_for(int64_t number) {
  const std::string last(1, static_cast<char>('A' + number % 26));
  return number < 26 ? last : letters_for(number / 26 - 1) + last;
}

/// Without a tokenizer, so that what is shown does not depend on the base. Most give each digit a token.
int64_t estimate_tokens(std::string_view text) {
  constexpr int64_t kLettersInToken = 12;
  int64_t tokens = 0, letters = 0;
  for (size_t offset = 0; offset < text.size();) {
    const int32_t character = next_character(text, offset);
    const bool is_letter = u_isalpha(character) && !is_unspaced_script(character);
    letters = is_letter ? letters + 1 : 0;
    tokens += (is_letter ? letters % kLettersInToken == 1 : character != ' ' && character != '_') ? 1 : 0;
  }
  return tokens;
}

std::string identity_of(const Record& record) {
  std::string identity = fmt::format("{}{}", static_cast<int>(record.kind), record.table);
  for (const Record::Value& value : record.values) ((identity += '\0') += value.column + '\0') += value.text;
  return identity;
}

std::string identity_of(const Document& document) {
  return "d" + document.title.text + '\0' + joined(document.words);
}

std::vector<std::string> columns_in(const std::vector<Record>& records) {
  std::vector<std::string> columns;
  std::set<std::string_view> seen;
  for (const Record& record : records) {
    for (const Record::Value& value : record.values) {
      if (seen.insert(value.column).second) columns.push_back(value.column);
    }
  }
  return columns;
}

/// Such as "lowest price B, highest C"; empty unless all have an amount there, in one unit, and these differ.
std::string extremes_of(const std::vector<const Record*>& records, const std::string& column,
                        const std::string& spelling) {
  std::vector<std::pair<double, const Record*>> amounts;
  std::set<std::string> units;
  for (const Record* record : records) {
    const auto value = std::ranges::find(record->values, column, &Record::Value::column);
    std::string text = value != record->values.end() ? normalized(value->text) : "";
    const std::optional<Amount> parsed = parse_amount(text);
    if (!parsed || parsed->is_code || !parsed->comma_digits.empty()) return "";
    amounts.emplace_back(parsed->value(), record);
    units.insert(text.erase(parsed->number.begin, parsed->number.size()));
  }
  if (units.size() > 1) return "";
  const auto amount = &std::pair<double, const Record*>::first;
  const Record* lowest = std::ranges::min(amounts, {}, amount).second;
  const Record* highest = std::ranges::max(amounts, {}, amount).second;
  if (lowest == highest || lowest->label.empty() || highest->label.empty()) return "";
  return fmt::format("; lowest {} {}, highest {}", spelling, lowest->label, highest->label);
}

}  // namespace

std::string Briefing::spell(std::string_view value) const {
  size_t end = 0;
  while (end < std::min(value.size(), kLongestShown)) next_character(value, end);
  return escaped_value(value.substr(0, end), *tokenizer_) + (end < value.size() ? "…" : "");
}

Briefing::Columns Briefing::columns_of(const std::vector<Record>& rows) const {
  std::map<std::string_view, int64_t> excess;
  for (const Record& row : rows) {
    for (const Record::Value& value : row.values)
      excess[value.column] += estimate_tokens(value.text) - config_->cell_tokens;
  }
  Columns columns;
  for (const std::string& column : columns_in(rows)) {
    const bool is_shown =
        columns.shown.empty() || (excess[column] <= 0 && columns.shown.size() < kMostShownColumns);
    if (is_shown || columns.hidden.size() < kMostHiddenColumns)
      (is_shown ? columns.shown : columns.hidden).push_back(column);
  }
  return columns;
}

std::string Briefing::header_of(const Record& row, const Columns& columns) const {
  const auto spelled = std::views::transform([&](const std::string& column) { return spell(column); });
  const std::string shown =
      fmt::format("{}: {}", spell(row.table), fmt::join(columns.shown | spelled, " | "));
  if (columns.hidden.empty()) return shown + "\n";
  return fmt::format("{} (also {})\n", shown, fmt::join(columns.hidden | spelled, ", "));
}

std::string Briefing::cell_of(const Record& record, const std::string& column) const {
  std::vector<std::string> values;
  size_t count = 0;
  for (const Record::Value& value : record.values) {
    if (value.column == column && ++count <= kMostListed) values.push_back(spell(value.text));
  }
  if (count > kMostListed) values.push_back(fmt::format("{} in all", count));
  return values.empty() ? "-" : fmt::format("{}", fmt::join(values, ", "));
}

std::string Briefing::line_of(const Record& record, const Columns& columns) const {
  const bool is_row = record.kind == Origin::kCell;
  std::vector<std::string> parts;
  parts.reserve(columns.shown.size());
  for (const std::string& column : columns.shown)
    parts.push_back((is_row || parts.empty() ? "" : spell(column) + ": ") + cell_of(record, column));
  for (const std::string& column : columns.hidden) {
    if (!is_row) parts.push_back(spell(column) + ": …");
    if (is_row && std::ranges::count(record.values, column, &Record::Value::column) == 0)
      parts.push_back("no " + spell(column));
  }
  return fmt::format("{}", fmt::join(parts, " | "));
}

std::string Briefing::clue_of(const std::vector<Record>& records) const {
  const double best = records.front().fit();
  if (best == 0 || records.front().label.empty()) return "";
  std::vector<const Record*> fitting;
  for (const Record& record : records) {
    if (record.fit() == best) fitting.push_back(&record);
  }
  // In an order that lasts, since a clue is repeated only if it changes.
  std::ranges::stable_sort(
      fitting, {}, [](const Record* record) { return std::pair(record->label.size(), record->label); });
  std::vector<std::string> labels, asked;
  for (const Record* record : fitting) {
    if (record->label.empty() || labels.size() == kMostListed) continue;
    labels.push_back(record->label);
    for (const Record::Value& value : record->values) {
      if (value.fits && std::ranges::count(asked, spell(value.text)) == 0) asked.push_back(spell(value.text));
    }
  }
  std::string clue = fmt::format("{}: {}", fmt::join(asked, ", "), fmt::join(labels, " "));
  // Retrieval may have left out others, so no count or extreme would be true.
  if (fitting.size() > kMostListed && records.front().is_shared) return clue + " and more\n";
  if (labels.size() < fitting.size()) clue += fmt::format(" of {}", fitting.size());
  for (size_t compared = 0; const std::string& column : columns_in(records)) {
    const std::string extremes = extremes_of(fitting, column, spell(column));
    if (!extremes.empty() && ++compared <= kMostComparedColumns) clue += extremes;
  }
  return clue + "\n";
}

bool Briefing::add(const std::string& lines) {
  const int64_t tokens = std::ssize(tokenizer_->tokenize(lines));
  if (tokens > room_) return false;
  room_ -= tokens;
  text_ += lines;
  return true;
}

std::string Briefing::label_of(const std::string& identity) const {
  const auto known = labels_.find(identity);
  return known != labels_.end() ? known->second : "";
}

bool Briefing::show(const std::string& identity, const std::string& before, const std::string& line,
                    bool is_numbered) {
  const std::string label = is_numbered ? std::to_string(numbers_ + 1) : letters_for(letters_);
  if (labels_.contains(identity) || !add(fmt::format("{}{}) {}\n", before, label, line))) return false;
  ++(is_numbered ? numbers_ : letters_);
  labels_[identity] = label;
  return true;
}

void Briefing::show(std::vector<Record>& records) {
  const auto relabel = [&] {
    for (Record& record : records) record.label = label_of(identity_of(record));
    return std::ranges::count_if(records, [](const Record& record) { return !record.label.empty(); });
  };
  const bool are_rows = records.front().kind == Origin::kCell;
  const Columns columns = are_rows ? columns_of(records) : Columns();
  const std::string header = are_rows ? header_of(records.front(), columns) : "";
  const double best = records.front().fit();
  // Those that fit best, those just spoken of, and the rest of a small table or a taste of a large one.
  const int64_t least = std::ssize(records) <= 2 * config_->rows ? config_->rows : (config_->rows + 3) / 4;
  for (int64_t shown = relabel(), place = 0; const Record& record : records) {
    const int32_t ago = record.name().said_ago;
    const bool is_wanted = (best > 0 && record.fit() == best) || ago == 1 || ago == 2;
    if ((!is_wanted || ++place > config_->rows) && shown >= least) continue;
    if (labels_.contains(identity_of(record))) continue;
    const std::string line = line_of(record, are_rows ? columns : columns_of({record}));
    if (!show(identity_of(record), header != header_ ? header : "", line, /*is_numbered=*/false)) {
      has_cut_ = has_cut_ || is_wanted;
      break;
    }
    header_ = header;
    ++shown;
  }
  relabel();
  if (!config_->clues || records.size() == 1) return;
  const std::string clue = clue_of(records);
  if (std::string& last = clues_[records.front().table]; clue != last && add(clue)) last = clue;
}

void Briefing::show(Document& document, bool may_cut) {
  const std::string identity = identity_of(document);
  const std::string title = document.title.text.empty() ? "" : spell(document.title.text) + ": ";
  const References::Quotable whole(document, *tokenizer_);
  for (size_t words = document.words.size(); words > 0 && !labels_.contains(identity);
       words = words * 7 / 8) {
    const bool is_whole = words == document.words.size();
    if (!is_whole && !may_cut) return;
    has_cut_ = has_cut_ || !is_whole;
    const std::string text = whole.text.substr(0, whole.bytes[words - 1].end) + (is_whole ? "" : " …");
    if (show(identity, "", title + text, /*is_numbered=*/false)) header_.clear();
  }
  document.label = label_of(identity);
}

std::string Briefing::opening(Facts& facts, int64_t most_tokens) {
  room_ = most_tokens;
  for (Document& document : facts.documents) {
    if (document.is_opening_prompt) show(document, /*may_cut=*/false);
  }
  return std::exchange(text_, {});
}

std::string Briefing::update(Facts& facts, int64_t most_tokens) {
  // Documents and tables can each count on half. What either leaves goes to the other.
  room_ = most_tokens / 2;
  for (Document& document : facts.documents) show(document, /*may_cut=*/false);
  room_ += most_tokens / 2;
  const bool lacks_documents =
      std::ranges::any_of(facts.documents, [](const Document& each) { return each.label.empty(); });
  const int64_t kept = lacks_documents ? room_ - most_tokens / 2 : 0;
  room_ -= kept;
  std::ranges::stable_sort(facts.groups, std::greater(),
                           [](const auto& records) { return records.front().fit(); });
  for (std::vector<Record>& records : facts.groups) show(records);
  room_ += kept;
  for (Document& document : facts.documents) show(document, /*may_cut=*/true);
  for (const int64_t before = numbers_; auto& [words, label] : facts.rare_values) {
    const std::string value = joined(words);
    if (numbers_ - before < kMostRareValues) show("v" + value, "", spell(value), /*is_numbered=*/true);
    label = label_of("v" + value);
  }
  return std::exchange(text_, {});
}

}  // namespace polymath::lm
