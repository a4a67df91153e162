#include "importers/output.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "common/errors.hpp"
#include "common/file_stamp.hpp"
#include "common/json.hpp"
#include "common/lines.hpp"
#include "common/text.hpp"
#include "dialogue/jsonl.hpp"
#include "importers/archive.hpp"

namespace polymath {
namespace {

Path path_of(const Path& folder, size_t split) { return folder / fmt::format("{}.jsonl", kSplits[split]); }

/// Reads a line back as `pack` will, so that what it would refuse is refused while its origin is known.
void check_line(const std::string& line, const std::string& place) {
  if (line.size() >= kLongestLine) {
    refuse("{}: the dialogue is larger than the limit of {} MiB", place, kLongestLine >> 20U);
  }
  const JsonDocument document(line, place);
  parse_dialogue(document.root());
}

/// As `pack --tables` reads it: a column is repeated for each item of its longest list.
std::string format_csv(const Table& table) {
  Row header;  // each column's name, once for each of its fields
  for (const Row& row : table.rows) {
    for (const auto& [name, values] : row) {
      const auto known = std::ranges::find(header, name, &Attribute::name);
      Attribute& column = known != header.end() ? *known : header.emplace_back(Attribute{name, {name}});
      column.values.resize(std::max(column.values.size(), values.size()), name);
    }
  }
  const auto format_row = [&](const Row& row) {
    std::vector<std::string> fields;
    for (const Attribute& column : header) {
      const size_t end = fields.size() + column.values.size();
      if (const auto own = std::ranges::find(row, column.name, &Attribute::name); own != row.end())
        std::ranges::transform(own->values, std::back_inserter(fields), csv_field);
      fields.resize(end);
    }
    return fmt::format("{}\n", fmt::join(fields, ","));
  };
  std::string text = format_row(header);
  for (const Row& row : table.rows) text += format_row(row);
  return text;
}

/// The hashes of the files that imports wrote into a folder, by which they are told from the user's own.
class Receipt {
 public:
  explicit Receipt(const Path& folder)
      : path_(folder / kImportReceipt), hashes_(read_if_present(path_).value_or("")) {}

  void add(const Path& file) { hashes_ += has(file) ? "" : line_for(file); }
  bool has(const Path& file) const { return hashes_.find(line_for(file)) != std::string::npos; }
  void save() const { write_file(path_, hashes_); }

 private:
  static std::string line_for(const Path& file) { return fmt::format("{:016x}\n", FileStamp::of(file).hash); }

  Path path_;
  std::string hashes_;
};

}  // namespace

std::optional<Split> split_named_in(std::string_view name) {
  std::string letters = fold_case(name);
  std::ranges::replace_if(letters, [](char byte) { return byte < 'a' || byte > 'z'; }, ' ');
  for (const std::string_view word : split_on_blanks(letters)) {
    if (word == "train") return kTrain;
    if (word == "dev" || word == "val" || word == "valid" || word == "validation") return kValid;
    if (word == "test") return kTest;
  }
  return std::nullopt;
}

Output::Output(const Path& folder, const std::optional<Path>& splits, Report& report)
    : folder_(folder),
      splits_file_(splits),
      report_(report),
      parts_{Part{StagedFile(path_of(folder, kTrain))}, Part{StagedFile(path_of(folder, kValid))},
             Part{StagedFile(path_of(folder, kTest))}} {
  if (splits) read_splits(*splits);
}

void Output::read_splits(const Path& path) {
  const JsonDocument document(read_file(path, kLargestMember), path.string());
  document.root().allow_keys({"train", "valid", "test"});
  for (const Split split : {kTrain, kValid, kTest}) {
    const auto ids = document.root().find(kSplits[split]);
    if (!ids) continue;
    size_t index = 0;
    for (const Json& id : ids->items()) {
      const auto [first, fresh] = listed_.emplace(id.spelling(), Listed{split, index++});
      if (fresh) continue;
      id.refuse(fmt::format("the id {} is listed twice, first at {}[{}]", quote(id.spelling()),
                            kSplits[first->second.split], first->second.index));
    }
  }
  if (listed_.empty()) document.root().refuse("lists no dialogue id under train, valid or test");
}

std::optional<Split> Output::split_of(const std::string& id, std::optional<Split> own) {
  if (!has_listed_splits()) {
    if (!own) report_.unplaced("dialogues of no split; --splits can place them", id);
    return own;
  }
  if (const auto listed = listed_.find(id); listed != listed_.end()) return listed->second.split;
  report_.unplaced("dialogues that --splits leaves out", id);
  return std::nullopt;
}

void Output::add(const Dialogue& dialogue, std::optional<Split> own, const std::string& place) {
  if (trim(dialogue.id).empty()) refuse("{}: the dialogue's id is empty", place);
  if (const auto [first, fresh] = places_.emplace(dialogue.id, place); !fresh) {
    refuse("{}: the id {} is repeated; it first stands at {}", place, quote(dialogue.id), first->second);
  }
  size_t samples = 0;
  for (size_t turn = 0; turn < dialogue.turns.size(); ++turn) samples += dialogue.is_sample(turn) ? 1 : 0;
  report_.read("dialogues");
  report_.read("turns", dialogue.turns.size());
  if (samples == 0) report_.read("dialogues that give no sample");
  for (const Turn& turn : dialogue.turns) {
    if (trim(turn.text).empty()) report_.read("turns without text, kept");
  }

  const std::optional<Split> split = split_of(dialogue.id, own);
  if (!split) return;
  const std::string line = format_dialogue(dialogue);
  check_line(line, place);
  Part& part = parts_[*split];
  part.file.append(line + "\n");
  ++part.dialogues;
  part.samples += samples;
  oracles_ += dialogue.oracle ? 1 : 0;
}

void Output::add_shared(const Table& table) {
  tables_.emplace_front(folder_ / "knowledge" / "tables" / (table.name + ".csv")).append(format_csv(table));
  report_.read("shared rows", table.rows.size());
}

std::string Output::commit() {
  for (const auto& [id, listed] : listed_) {
    if (places_.contains(id)) continue;
    refuse("{}: {}[{}]: the corpus has no dialogue with the id {}", splits_file_.value_or("").string(),
           kSplits[listed.split], listed.index, quote(id));
  }
  if (std::ranges::all_of(parts_, [](const Part& part) { return part.dialogues == 0; })) {
    refuse("there is no dialogue to write; --splits FILE places those of no split\n{}", trim(report_.text()));
  }
  Receipt receipt(folder_);
  for (StagedFile* file : files()) {
    file->flush();
    receipt.add(file->path());
  }
  for (const StagedFile* file : files())
    refuse_to_lose(file->target(), "as an import wrote it",
                   [&](const Path& old) { return receipt.has(old); });
  receipt.save();
  for (StagedFile* file : files()) file->commit();
  return summary();
}

std::vector<StagedFile*> Output::files() {
  std::vector<StagedFile*> all;
  all.reserve(parts_.size() + tables_.size());
  for (Part& part : parts_) all.push_back(&part.file);
  for (StagedFile& table : tables_) all.push_back(&table);
  return all;
}

std::string Output::summary() const {
  std::string text = "Wrote:\n";
  for (size_t split = 0; split < parts_.size(); ++split) {
    const Part& part = parts_[split];
    text += fmt::format("  {}: ", path_of(folder_, split).string());
    if (part.dialogues > 0) {
      text += fmt::format("{} dialogues, {} samples\n", part.dialogues, part.samples);
    } else if (has_listed_splits()) {
      text += fmt::format("empty, since --splits lists no id under {}\n", kSplits[split]);
    } else {
      text += fmt::format("empty, since the source has no {} split; --splits FILE can make one\n",
                          kSplits[split]);
    }
  }
  for (const StagedFile& table : tables_ | std::views::reverse)
    text += fmt::format("  {}\n", table.target().string());
  if (tables_.empty() && exists(folder_ / "knowledge"))
    text += fmt::format("{} was there already, and `pack` will read it.\n", (folder_ / "knowledge").string());
  if (oracles_ > 0) {
    text += fmt::format(
        "{} dialogues are marked as oracles: their knowledge was chosen from their responses.\n", oracles_);
  }
  return text;
}

}  // namespace polymath
