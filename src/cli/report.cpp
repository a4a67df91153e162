#include "cli/commands.hpp"
#include "inference/batch_jobs.hpp"
#include "report/reporter.hpp"

namespace polymath {

ExitStatus report_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    report::ReportOptions options{.writes = world.is_first()};
    std::optional<Path> folder, run;
    std::vector<std::string> overrides;
    arguments.positional("DIR", folder, "the folder of a run or of a sweep")
        .optional("run", "DIR", run, "the same, as an option")
        .required("out", "FILE.html", options.out, "the page")
        .optional("data", "PACK.h5", options.data,
                  "a pack or a JSON Lines file to answer; the training's pack by default")
        .optional("split", "valid", options.split,
                  "of the pack; for a sweep, the one that it scored by default")
        .optional("answers", "N", options.answers, "how many samples to show (20)")
        .repeated("set", "KEY=VALUE", overrides,
                  "changes a search key, a data key, the device or the threads")
        .parse();
    if (folder.has_value() == run.has_value()) refuse("report: name one folder, of a run or of a sweep");
    options.folder = folder.value_or(run.value_or(""));
    write_report(options, [&](const Path& path) -> report::TrainedModel {
      const auto loaded =
          std::make_shared<const LoadedRun>(world, RunOptions{.run = path, .overrides = overrides});
      return {.open = [=](const Path& data, std::string_view split) { return loaded->open(data, split); },
              .evaluate = [=, &world](const Selection& data) { return evaluate(world, *loaded, data); },
              .explain = [=](const Sample& sample) { return loaded->assistant().explain(sample); }};
    });
    return kFinished;
  });
}

}  // namespace polymath
