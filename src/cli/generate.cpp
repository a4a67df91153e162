#include "cli/commands.hpp"
#include "cli/inference.hpp"
#include "common/log.hpp"

namespace polymath {

ExitStatus generate_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    InferenceOptions options;
    Path out;
    options.declare(arguments);
    arguments.required("out", "FILE.jsonl", out, "a line for each sample").parse();
    const LoadedRun run(world, options.run, options.all_overrides());
    const SelectedData data(options, run);
    check_output(world, out, options.inputs(run));

    const auto answers = Pass{world, *run.model, *data.dataset, data.samples}.answer(
        run.file.lexicon(), run.configuration->search);
    if (world.is_first()) write_lines(out, answers);
    log::info("wrote {} answers to {}", answers.size(), out.string());
    return kFinished;
  });
}

}  // namespace polymath
