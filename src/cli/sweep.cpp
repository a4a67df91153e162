#include <algorithm>

#include "cli/commands.hpp"
#include "cli/configuration.hpp"
#include "cli/sweep_file.hpp"
#include "cli/toml.hpp"
#include "common/text.hpp"
#include "distributed/watchdog.hpp"
#include "sharding/pack.hpp"
#include "sweep/results.hpp"
#include "sweep/runner.hpp"
#include "sweep/status.hpp"
#include "sweep/trial.hpp"

namespace polymath {
namespace {

struct SweepOptions {
  std::optional<Path> config;
  std::optional<Path> data;
  std::optional<Path> out;
  std::optional<int64_t> seeds;
  std::vector<std::string> overrides;
  std::string baseline;
  std::string format = "text";
  std::vector<std::string> trials;
  sweep::RunOptions run{.wants_to_stop = stop_signalled};
};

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
std::unique_ptr<Configuration> configure(const std::string& base, const Path& file,
                                         std::vector<Change> changes) {
  // The model decides which other keys there are.
  std::ranges::stable_partition(
      changes, [](const Change& change) { return change.assignment.starts_with("model.name="); });
  auto configuration = parse_configuration(base, file.string(), {});
  std::vector<std::string> assignments;
  for (const Change& change : changes) {
    assignments.push_back(change.assignment);
    try {
      configuration = parse_configuration(base, file.string(), assignments);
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

sweep::Sweep plan(const Path& source, SweepFile file, const SweepOptions& options, const Path& folder) {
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

  sweep::Trial common{.fingerprint = Pack(*data).fingerprint(), .split = file.split};
  common.pack = recordable(*data);
  if (file.vectors) {
    open_input(*file.vectors);
    common.vectors = recordable(*file.vectors);
  }
  sweep::Sweep sweep{folder, file.baseline};
  for (const Variant& variant : file.variants) {
    std::vector<Change> changes = file.common;
    changes.insert(changes.end(), variant.changes.begin(), variant.changes.end());
    for (const int64_t seed : file.seeds) {
      sweep::Trial& trial = sweep.trials.emplace_back(common);
      trial.variant = variant.name;
      trial.seed = seed;
      try {
        const auto configuration = configure(base, config, changes);
        configuration->train.seed = seed;
        trial.data = configuration->data;
        trial.configuration = configuration->keys.to_toml();
        trial.name = sweep::name_for(trial, deciding_settings(configuration->keys));
      } catch (const InputError& error) {
        trial.objection = error.what();
      }
    }
  }
  sweep.refuse_unknown_baseline(file.baseline_place);
  if (std::ranges::count(sweep.trials, "", &sweep::Trial::objection) == 0)
    refuse("{}", sweep.trials.front().objection);
  return sweep;
}

ExitStatus show_results(const Path& folder, const SweepOptions& options) {
  constexpr auto kFormats = std::to_array<std::string_view>({"text", "csv", "markdown"});
  const auto* format = std::ranges::find(kFormats, options.format);
  if (format == kFormats.end())
    refuse("--format must be text, csv or markdown, not {}", quote(options.format));
  auto sweep = sweep::Sweep::load(folder);
  if (!options.baseline.empty()) sweep.baseline = options.baseline;
  sweep.refuse_unknown_baseline("--baseline");
  fmt::print("{}", describe_results(sweep, static_cast<sweep::Format>(format - kFormats.begin())));
  return kFinished;
}

ExitStatus run_task(const Path& folder, const std::vector<std::string>& trials) {
  const auto number_in = [](const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::strtol(text, nullptr, 10) : -1;
  };
  const int64_t index = number_in("SLURM_ARRAY_TASK_ID");
  if (index < 0 || index >= std::ssize(trials)) refuse("`sweep task` is for the jobs that a sweep submits");
  return run_trial(sweep::Sweep{folder}.folder_of({.name = trials[index]}), number_in("SLURM_NTASKS"),
                   stop_signalled);
}

}  // namespace

ExitStatus sweep_command(Arguments& arguments) {
  std::string action;
  std::optional<Path> subject;
  SweepOptions options;
  arguments.positional("ACTION", action, "run, status or results; a file alone is run")
      .positional("FILE", subject,
                  "the sweep's TOML file or name; for status and results, its folder will do")
      .optional("out", "DIR", options.out, "the sweep's folder (runs/NAME, for NAME.toml)")
      .optional("data", "PACK.h5", options.data, "run: the pack, in place of the file's")
      .optional("config", "NAME|FILE.toml", options.config,
                "run: the base configuration, in place of the file's")
      .repeated("set", "KEY=VALUE", options.overrides, "run: changes a key of the base configuration")
      .optional("seeds", "N", options.seeds, "run: only the first N seeds")
      .flag("local", options.run.local, "run: on this machine, even where there is Slurm")
      .flag("dry-run", options.run.dry_run, "run: only show what would be started")
      .optional("format", "text|csv|markdown", options.format, "results: the form of the table (text)")
      .optional("baseline", "NAME", options.baseline, "results: the variant to compare with")
      .repeated("trial", "NAME", options.trials, "the array's trials; only the sweep's own jobs give it")
      .parse();
  if (!subject) {
    if (action == "run" || action == "status" || action == "results")
      refuse("sweep {}: FILE is missing", action);
    subject = std::exchange(action, "run");
  }
  const Path folder = options.out                                          ? *options.out
                      : action == "run" || subject->extension() == ".toml" ? "runs" / subject->stem()
                                                                           : *subject;
  if (action == "results") return show_results(folder, options);
  if (action == "status") {
    const auto sweep = sweep::Sweep::load(folder);
    fmt::print("{}", describe_status(sweep, statuses_of(sweep, is_being_run(sweep))));
    return kFinished;
  }
  catch_stop_signals();
  if (action == "task") return run_task(*subject, options.trials);
  if (action != "run") refuse("ACTION must be run, status or results, not {}", quote(action));
  const Path source = find_configuration(*subject).value_or(*subject);
  const SweepFile file = read_sweep_file(source);
  options.run.resources = file.resources;
  return run_sweep(plan(source, file, options, folder), options.run);
}

}  // namespace polymath
