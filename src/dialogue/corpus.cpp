#include "dialogue/corpus.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/hash.hpp"
#include "common/log.hpp"
#include "common/progress.hpp"
#include "common/text.hpp"

namespace polymath {
namespace {

constexpr size_t kShares = 10;

/// A dialogue as hashes of what has been said by the end of each of its samples.
struct Outline {
  size_t file;
  std::vector<uint64_t> hashes;
};

std::vector<uint64_t> hash_samples(const Dialogue& dialogue, int64_t seed) {
  std::vector<uint64_t> hashes;
  uint64_t hash = mix(seed, "split");
  for (size_t turn = 0; turn < dialogue.turns.size(); ++turn) {
    if (is_spoken(dialogue.turns[turn].role)) hash = mix(hash, trim(dialogue.turns[turn].text));
    if (dialogue.is_sample(turn)) hashes.push_back(hash);
  }
  return hashes;
}

std::vector<Outline> read_outlines(const DialogueFiles& files, int64_t seed) {
  for (const Path& path : files.paths) {
    if (!is_regular_file(path))
      refuse("{}: is read more than once to split it, so it cannot be a pipe", path.string());
  }
  DialogueReader reader(files);
  Progress progress("splitting", "MiB", files.bytes() >> 20U);
  UniqueIds ids;
  std::vector<Outline> outlines;
  while (const auto line = reader.next()) {
    const Dialogue dialogue = line->parse();
    ids.add(dialogue.id, *line);
    outlines.push_back({static_cast<size_t>(line->file - files.paths.data()), hash_samples(dialogue, seed)});
    progress.update(reader.bytes_read() >> 20U);
  }
  return outlines;
}

/// Dialogues that must stay together, under the hash of the longest: copies of it, and its beginnings, which
/// a log holds if it has a line for each request.
class Families {
 public:
  explicit Families(const std::vector<Outline>& outlines) {
    for (const auto& [file, hashes] : outlines) {
      if (!hashes.empty()) longest_[hashes.back()] = {};
    }
    for (const auto& [file, hashes] : outlines) {
      for (const uint64_t hash : hashes) {
        if (const auto begun = longest_.find(hash); begun != longest_.end())
          begun->second = std::max(begun->second, Longest{hashes.size(), hashes.back()});
      }
    }
    for (const auto& [hash, longest] : longest_) {
      if (hash == longest.hash) order_.push_back(hash);
    }
    std::ranges::sort(order_);
  }

  size_t size() const { return order_.size(); }
  /// Where a dialogue's family stands in the seed's order; last if it has no sample.
  size_t rank_of(const Outline& outline) const {
    if (outline.hashes.empty()) return size();
    return std::ranges::lower_bound(order_, longest_.at(outline.hashes.back()).hash) - order_.begin();
  }

 private:
  struct Longest {
    size_t samples = 0;
    uint64_t hash = 0;
    auto operator<=>(const Longest&) const = default;
  };

  boost::unordered_flat_map<uint64_t, Longest> longest_;  ///< that begins with each whole dialogue
  std::vector<uint64_t> order_;
};

using FilesBySplit = std::array<DialogueFiles, kSplits.size()>;

constexpr size_t kTrain = 0;

/// An index into kSplits, or its size for any other name.
size_t index_of(std::string_view split) { return std::ranges::find(kSplits, split) - kSplits.begin(); }

size_t split_named_by(const Path& file) {
  const std::string stem = fold_case(file.stem().string());
  return index_of(stem == "dev" || stem == "val" || stem == "validation" ? "valid" : stem);
}

FilesBySplit sort_files(const Path& folder) {
  constexpr std::array<std::string_view, 2> kExtensions = {".jsonl", ".ndjson"};
  FilesBySplit splits;
  for (size_t split = 0; split < splits.size(); ++split) {
    const Path usual = folder / fmt::format("{}.jsonl", kSplits[split]);
    if (exists(symlink_status(usual))) splits[split].paths = {usual};
  }
  std::vector<Path> others;
  for (const Path& file : files_in(folder, kExtensions, Depth::kTop)) {
    const size_t split = split_named_by(file);
    if (split < splits.size() && splits[split].paths.empty()) splits[split].paths = {file};
    if (split == splits.size() || splits[split].paths.front() != file) others.push_back(file);
  }

  const auto given = std::ranges::count(splits, false, [](const auto& split) { return split.paths.empty(); });
  if (given == 0 && others.empty()) refuse("{}: holds no .jsonl file, such as train.jsonl", folder.string());
  if (given == 0) return {DialogueFiles{others}};
  if (splits[kTrain].paths.empty())
    refuse("{}: has a validation or test split, but no train.jsonl", folder.string());
  if (given < std::ssize(splits) && !others.empty()) {
    refuse(
        "{}: would be left out, since the folder has a train.jsonl. Name it valid.jsonl or test.jsonl, or "
        "move it.",
        others.front().string());
  }
  return splits;
}

/// Returns `parts` tenths of the dialogues, none without a sample, and then the rest. A dialogue's part
/// follows from the seed and from what is said, not from ids or the order of lines.
std::vector<DialogueFiles> hold_out(const DialogueFiles& files, size_t parts, int64_t seed) {
  const std::vector<Outline> outlines = read_outlines(files, seed);
  const Families families(outlines);
  if (families.size() <= parts) {
    refuse(
        "{}: splitting needs at least {} different dialogues with a system or assistant turn after "
        "another turn, and there are {}",
        files.name(), parts + 1, families.size());
  }
  const size_t share = std::max<size_t>(1, (families.size() + kShares / 2) / kShares);
  std::vector<DialogueFiles> drawn(parts + 1,
                                   {files.paths, std::vector<std::vector<bool>>(files.paths.size())});
  for (const Outline& outline : outlines) {
    const size_t own = std::min(families.rank_of(outline) / share, parts);
    for (size_t part = 0; part <= parts; ++part) drawn[part].taken[outline.file].push_back(part == own);
  }
  return drawn;
}

}  // namespace

Corpus::Corpus(const Path& source, int64_t seed)
    : splits_(is_directory(source) ? sort_files(source) : FilesBySplit{DialogueFiles{{source}}}) {
  for (const Path& file : files()) open_input(file);  // a missing file is refused before minutes of work
  std::vector<std::string_view> lacking;
  for (const std::string_view name : kSplits) {
    if (split(name).paths.empty()) lacking.push_back(name);
  }
  if (lacking.empty()) return;

  const std::vector<DialogueFiles> parts = hold_out(splits_[kTrain], lacking.size(), seed);
  log::info("drew {} from {} with seed {}", fmt::join(lacking, " and "), splits_[kTrain].name(), seed);
  for (size_t part = 0; part < lacking.size(); ++part) splits_[index_of(lacking[part])] = parts[part];
  splits_[kTrain] = parts.back();
}

const DialogueFiles& Corpus::split(std::string_view name) const { return splits_.at(index_of(name)); }

std::vector<Path> Corpus::files() const {
  std::vector<Path> all;
  for (const DialogueFiles& split : splits_) all.insert(all.end(), split.paths.begin(), split.paths.end());
  return all;
}

}  // namespace polymath
