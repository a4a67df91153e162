#include "report/inspect.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "configuration/configuration.hpp"

namespace polymath {

ExitStatus inspect_command(Arguments& arguments) {
  report::InspectOptions options;
  std::optional<Path> config;
  std::vector<std::string> overrides;
  arguments.positional("PATH", options.path, "a pack, or a run folder")
      .optional("split", "train|valid|test", options.split, "that of the sample to show (train)")
      .optional("sample", "N", options.sample, "which one, counted from 0 as the lines of `generate` are (0)")
      .optional("config", "FILE.toml", config, "show the pack within this model's limits")
      .repeated("set", "KEY=VALUE", overrides, "changes one key of the configuration")
      .parse();
  if (!config && !overrides.empty()) refuse("--set needs --config");
  if (config) options.limits = Configuration(choose_configuration(config), overrides).model.limits();
  fmt::print("{}", inspect(options));
  return kFinished;
}

}  // namespace polymath
