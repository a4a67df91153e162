#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cli/commands.hpp"
#include "common/signals.hpp"
#include "common/text.hpp"
#include "configuration/configuration.hpp"
#include "sweep/planner.hpp"
#include "sweep/results.hpp"
#include "sweep/runner.hpp"
#include "sweep/status.hpp"
#include "sweep/trial.hpp"

namespace polymath {
namespace {

std::shared_ptr<const Settings> keys_of(const std::string& toml, const std::string& source,
                                        const std::vector<std::string>& overrides) {
  const auto configuration = std::make_shared<const Configuration>(toml, source, overrides);
  return {configuration, &configuration->keys};
}

sweep::Format parse_format(std::string_view name) {
  constexpr auto kFormats = std::to_array<std::string_view>({"text", "csv", "markdown"});
  const auto* format = std::ranges::find(kFormats, name);
  if (format == kFormats.end()) refuse("--format must be text, csv or markdown, not {}", quote(name));
  return static_cast<sweep::Format>(format - kFormats.begin());
}

}  // namespace

ExitStatus sweep_command(Arguments& arguments) {
  std::string action, baseline, format = "text";
  std::optional<Path> subject, out;
  std::vector<std::string> trials;
  sweep::PlanOptions plan;
  sweep::RunOptions run{.wants_to_stop = stop_signalled};
  arguments.positional("ACTION", action, "run, status or results; a file alone is run")
      .positional("FILE", subject,
                  "the sweep's TOML file or name; for status and results, its folder will do")
      .optional("out", "DIR", out, "the sweep's folder (runs/NAME, for NAME.toml)")
      .optional("data", "PACK.h5", plan.data, "run: the pack, in place of the file's")
      .optional("config", "NAME|FILE.toml", plan.config,
                "run: the base configuration, in place of the file's")
      .repeated("set", "KEY=VALUE", plan.overrides, "run: changes a key of the base configuration")
      .optional("seeds", "N", plan.seeds, "run: only the first N seeds")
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
  const Path folder =
      out.value_or(action == "run" || subject->extension() == ".toml" ? "runs" / subject->stem() : *subject);
  if (action == "results" || action == "status") {
    fmt::print("{}", action == "status" ? sweep::describe_status(folder)
                                        : describe_results(folder, baseline, parse_format(format)));
    return kFinished;
  }
  catch_stop_signals();
  if (action == "task") return sweep::run_task(*subject, trials, stop_signalled);
  if (action != "run") refuse("ACTION must be run, status or results, not {}", quote(action));
  const Path source = find_configuration(*subject).value_or(*subject);
  const sweep::SweepFile file = sweep::read_sweep_file(source);
  run.resources = file.resources;
  return run_sweep(sweep::plan(source, file, plan, folder, keys_of), run);
}

}  // namespace polymath
