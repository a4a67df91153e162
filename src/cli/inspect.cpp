#include <algorithm>

#include "cli/commands.hpp"
#include "cli/configuration.hpp"
#include "common/log.hpp"
#include "inspection/pack_summary.hpp"
#include "inspection/run_summary.hpp"

namespace polymath {
namespace {

/// `otherwise` stands for a key that the model does not have.
template <class T>
T value_of(const Settings& settings, std::string_view key, T otherwise) {
  const auto setting = std::ranges::find(settings.all(), key, &Setting::key);
  if (setting == settings.all().end()) return otherwise;
  T* const* field = std::get_if<T*>(&setting->field);
  return field != nullptr ? **field : otherwise;
}

inspection::Limits limits_of(const Configuration& configuration) {
  const auto words = [&](std::string_view key) { return value_of<int64_t>(configuration.keys, key, 0); };
  const auto is_on = [&](std::string_view key) { return value_of(configuration.keys, key, true); };
  const bool is_kokhan = configuration.model_name == "kokhan";
  return {.history_words = words("model.history_words"),
          .response_words = words("model.response_words"),
          .text_words = is_on("model.texts") ? words("model.text_words") : 0,
          .infobox_words = is_on("model.infoboxes") ? words("model.infobox_words") : 0,
          .turn_mark = is_kokhan ? 0 : 1,
          .triples = is_on("model.triples") && !is_kokhan,
          .tables = is_on("model.tables") && configuration.model_name != "mske"};
}

std::string inspect_run(const Path& run) {
  if (!exists(run / "run.json")) {
    refuse("{}: holds no run. Pack a corpus to inspect it; `polymath sweep status` shows a sweep.",
           run.string());
  }
  return inspection::describe_run(run, read_configuration(run / "config.toml", {})->train);
}

}  // namespace

ExitStatus inspect_command(Arguments& arguments) {
  Path path;
  std::string split = "train";
  std::optional<int64_t> sample;
  std::optional<Path> config;
  std::vector<std::string> overrides;
  arguments.positional("PATH", path, "a pack, or a run folder")
      .optional("split", "train|valid|test", split, "that of the sample to show (train)")
      .optional("sample", "N", sample, "which one, counted from 0 as the lines of `generate` are (0)")
      .optional("config", "FILE.toml", config, "show the pack within this model's limits")
      .repeated("set", "KEY=VALUE", overrides, "changes one key of the configuration")
      .parse();
  if (!config && !overrides.empty()) refuse("--set needs --config");
  if (is_directory(path)) {
    if (config || sample) refuse("{}: --sample and --config are for a pack, not a run", path.string());
    fmt::print("{}", inspect_run(path));
    return kFinished;
  }
  open_input(path);
  if (!is_pack(path)) refuse("{}: is neither a pack nor a run folder", path.string());
  const Pack pack(path);
  const inspection::Limits limits =
      config ? limits_of(*read_configuration(choose_configuration(config), overrides)) : inspection::Limits{};
  const std::string shown = inspection::describe_sample(pack, split, sample.value_or(0), limits);
  fmt::print("{}\n{}", inspection::describe_pack(pack, limits), shown);
  if (!config) log::info("with --config default, or another, this also shows what a model's limits cut");
  return kFinished;
}

}  // namespace polymath
