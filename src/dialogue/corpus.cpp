#include "dialogue/corpus.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/folders.hpp"
#include "common/log.hpp"
#include "common/text.hpp"
#include "dialogue/split.hpp"

namespace polymath {
namespace {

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
