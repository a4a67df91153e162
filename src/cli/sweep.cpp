#include <utility>

#include "cli/commands.hpp"
#include "common/signals.hpp"
#include "common/text.hpp"
#include "sweep/runner.hpp"
#include "sweep/status.hpp"

namespace polymath {

ExitStatus sweep_command(Arguments& arguments) {
  std::string action, baseline, format = "text";
  std::optional<Path> subject, out;
  std::vector<std::string> trials;
  sweep::RunOptions run;
  arguments.positional("ACTION", action, "run, status or results; a file alone is run")
      .positional("FILE", subject,
                  "the sweep's TOML file or name; for status and results, its folder will do")
      .optional("out", "DIR", out, "the sweep's folder (runs/NAME, for NAME.toml)")
      .optional("data", "PACK.h5", run.data, "run: the pack, in place of the file's")
      .optional("config", "NAME|FILE.toml", run.config, "run: the base configuration, in place of the file's")
      .repeated("set", "KEY=VALUE", run.overrides, "run: changes a key of the base configuration")
      .optional("seeds", "N", run.seeds, "run: only the first N seeds")
      .flag("local", run.local, "run: on this machine, even where there is Slurm")
      .flag("dry-run", run.dry_run, "run: only show what would be started")
      .optional("format", "text|csv|markdown", format, "results: the form of the table (text)")
      .optional("baseline", "NAME", baseline, "results: the variant to compare with")
      .repeated("trial", "NAME", trials, "the array's trials; only the sweep's own jobs give it")
      .parse();
  if (!subject) {
    if (action == "run" || action == "status" || action == "results")
      refuse("sweep {}: FILE is missing", action);
    subject = std::exchange(action, "run");
  }
  if (action == "results" || action == "status") {
    const Path folder = out.value_or(sweep::find_folder(*subject));
    fmt::print("{}", action == "status" ? sweep::describe_status(folder)
                                        : sweep::describe_results(folder, baseline, format));
    return kFinished;
  }
  catch_stop_signals();
  if (action == "task") return sweep::run_task(*subject, trials);
  if (action != "run") refuse("ACTION must be run, status or results, not {}", quote(action));
  return run_sweep(*subject, out.value_or(sweep::default_folder(*subject)), run);
}

}  // namespace polymath
