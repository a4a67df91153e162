#include <algorithm>
#include <array>
#include <cctype>
#include <memory>

#include "common/hash.hpp"
#include "common/text.hpp"
#include "configuration/configuration.hpp"
#include "sharding/pack.hpp"
#include "sweep/sweep_file.hpp"

namespace polymath::sweep {
namespace {

/// The settings that differ from their defaults, less those that cannot affect the result.
std::string hashed_settings(const Settings& settings) {
  constexpr auto kIgnored = std::to_array<std::string_view>(
      {"train.max_minutes", "train.checkpoint_every", "train.checkpoint_minutes", "train.keep_checkpoints",
       "train.hang_seconds", "train.log_every", "train.max_skipped"});
  std::string text;
  for (const Setting& setting : settings.all()) {
    if (setting.spelling() != setting.default_spelling && std::ranges::count(kIgnored, setting.key) == 0)
      text += fmt::format("{}={}\n", setting.key, setting.spelling());
  }
  return text;
}

/// A folder name that is safe on any file system.
std::string name_for(const Trial& trial, std::string_view settings) {
  constexpr size_t kLongestStem = 60;
  std::string stem;
  for (const unsigned char letter : trial.variant.substr(0, kLongestStem)) {
    if (std::isalnum(letter) != 0) {
      stem += static_cast<char>(std::tolower(letter));
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (!stem.empty() && stem.back() != '-') stem += '-';
  uint64_t hash = mix(mix(mix(mix(0, trial.variant), settings), trial.fingerprint), trial.split);
  hash = mix(hash, trial.vectors.string());
  return fmt::format("{}seed{}-{:012x}", stem, trial.seed, hash >> 16U);
}

/// A refusal names the place of the change that caused it.
std::unique_ptr<Configuration> configure(const std::string& base, const Path& file,
                                         std::vector<Change> changes) {
  // The model decides which other keys there are.
  std::ranges::stable_partition(
      changes, [](const Change& change) { return change.assignment.starts_with("model.name="); });
  auto configuration = std::make_unique<Configuration>(base, file.string());
  std::vector<std::string> assignments;
  for (const Change& change : changes) {
    assignments.push_back(change.assignment);
    try {
      configuration = std::make_unique<Configuration>(base, file.string(), assignments);
    } catch (const InputError& error) {
      constexpr std::string_view kPrefix = "--set";
      const std::string_view message = error.what();
      if (!message.starts_with(kPrefix)) throw;
      refuse("{}{}", change.place, message.substr(kPrefix.size()));
    }
  }
  return configuration;
}

/// Trials record paths in JSON, for jobs that may start in another folder.
Path absolute_utf8(const Path& path) {
  const Path whole = std::filesystem::canonical(path);
  if (find_invalid_utf8(whole.string()) != std::string::npos)
    refuse("{}: the path is not UTF-8", path.string());
  return whole;
}

}  // namespace

Sweep plan(const Path& source, SweepFile file, const PlanOptions& options, const Path& folder) {
  const Path config = file.config && !options.config ? *file.config : choose_configuration(options.config);
  const auto data = options.data ? options.data : file.data;
  if (!data) refuse("{}: names no pack; add `data`, or give --data", source.string());
  if (options.seeds && (*options.seeds < 1 || *options.seeds > std::ssize(file.seeds)))
    refuse("--seeds must be from 1 to {}, the number that the file lists", file.seeds.size());
  if (options.seeds) file.seeds.resize(*options.seeds);
  for (const std::string& assignment : options.overrides) {
    if (trim(assignment.substr(0, assignment.find('='))) == "train.seed")
      refuse("--set: a sweep takes its seeds from `seeds`, not train.seed");
    file.common.push_back({assignment, "--set"});
  }
  const std::string base = read_toml_text(config);
  configure(base, config, file.common);
  Trial common{.fingerprint = Pack(*data).fingerprint(), .split = file.split};
  common.pack = absolute_utf8(*data);
  if (file.vectors) {
    open_input(*file.vectors);
    common.vectors = absolute_utf8(*file.vectors);
  }
  Sweep sweep{folder, file.baseline};
  for (const Variant& variant : file.variants) {
    std::vector<Change> changes = file.common;
    changes.insert(changes.end(), variant.changes.begin(), variant.changes.end());
    changes.emplace_back();
    for (const int64_t seed : file.seeds) {
      changes.back() = {fmt::format("train.seed={}", seed), "seeds"};
      Trial& trial = sweep.trials.emplace_back(common);
      trial.variant = variant.name;
      trial.seed = seed;
      try {
        const auto configuration = configure(base, config, changes);
        trial.configuration = configuration->keys.to_toml();
        trial.name = name_for(trial, hashed_settings(configuration->keys));
        trial.data = configuration->data;
      } catch (const InputError& error) {
        trial.error = error.what();
      }
    }
  }
  sweep.refuse_unknown_baseline(file.baseline_place);
  if (std::ranges::count(sweep.trials, "", &Trial::error) == 0) refuse("{}", sweep.trials.front().error);
  return sweep;
}

}  // namespace polymath::sweep
