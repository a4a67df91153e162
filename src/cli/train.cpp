#include "cli/commands.hpp"
#include "common/signals.hpp"
#include "training/trainer.hpp"

namespace polymath {

ExitStatus train_command(Arguments& arguments) {
  catch_stop_signals();
  return run_on_ranks([&](World& world) {
    std::optional<Path> config;
    Path data;
    Path run;
    std::vector<std::string> overrides;
    arguments.optional("config", "NAME|FILE.toml", config, "the model and its training (default)")
        .required("data", "PACK.h5", data, "the pack")
        .required("run", "DIR", run, "the run folder; the same command again resumes it")
        .repeated("set", "KEY=VALUE", overrides, "changes one key of the configuration")
        .parse();
    return train(world, Configuration(choose_configuration(config), overrides), data, run);
  });
}

}  // namespace polymath
