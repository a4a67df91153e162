#include "sweep/planner.hpp"

#include <algorithm>

#include "common/configuration.hpp"
#include "common/text.hpp"
#include "sharding/pack.hpp"

namespace polymath::sweep {
namespace {

/// The settings that differ from their defaults, less those that say only how a run is looked after.
std::string deciding_settings(const Settings& settings) {
  constexpr auto kUpkeep = std::to_array<std::string_view>(
      {"train.max_minutes", "train.checkpoint_every", "train.checkpoint_minutes", "train.keep_checkpoints",
       "train.hang_seconds", "train.log_every", "train.max_skipped"});
  std::string text;
  for (const Setting& setting : settings.all()) {
    if (setting.spelling() != setting.default_spelling && std::ranges::count(kUpkeep, setting.key) == 0)
      text += fmt::format("{}={}\n", setting.key, setting.spelling());
  }
  return text;
}

/// A refusal names the place of the change that caused it.
std::shared_ptr<const Settings> configure(const Configure& parse, const std::string& base, const Path& file,
                                          std::vector<Change> changes) {
  // The model decides which other keys there are.
  std::ranges::stable_partition(
      changes, [](const Change& change) { return change.assignment.starts_with("model.name="); });
  auto configuration = parse(base, file.string(), {});
  std::vector<std::string> assignments;
  for (const Change& change : changes) {
    assignments.push_back(change.assignment);
    try {
      configuration = parse(base, file.string(), assignments);
    } catch (const InputError& error) {
      constexpr std::string_view kLead = "--set";
      const std::string_view message = error.what();
      if (!message.starts_with(kLead)) throw;
      refuse("{}{}", change.place, message.substr(kLead.size()));
    }
  }
  return configuration;
}

/// Trials record it in JSON, for jobs that may start elsewhere.
Path recordable(const Path& path) {
  const Path whole = std::filesystem::canonical(path);
  if (find_invalid_utf8(whole.string()) != std::string::npos)
    refuse("{}: the path is not UTF-8", path.string());
  return whole;
}

}  // namespace

Sweep plan(const Path& source, SweepFile file, const PlanOptions& options, const Path& folder,
           const Configure& parse) {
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
  configure(parse, base, config, file.common);
  Trial common{.fingerprint = Pack(*data).fingerprint(), .split = file.split};
  common.pack = recordable(*data);
  if (file.vectors) {
    open_input(*file.vectors);
    common.vectors = recordable(*file.vectors);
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
        const auto keys = configure(parse, base, config, changes);
        trial.configuration = keys->to_toml();
        trial.name = name_for(trial, deciding_settings(*keys));
        Settings data_keys;
        trial.data.declare(data_keys);
        apply_configuration(data_keys, trial.configuration, "", {}, UnknownKeys::kIgnore);
      } catch (const InputError& error) {
        trial.objection = error.what();
      }
    }
  }
  sweep.refuse_unknown_baseline(file.baseline_place);
  if (std::ranges::count(sweep.trials, "", &Trial::objection) == 0)
    refuse("{}", sweep.trials.front().objection);
  return sweep;
}

}  // namespace polymath::sweep
