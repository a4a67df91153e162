#include "inference/export.hpp"

#include <unistd.h>

#include "common/log.hpp"
#include "models/lm/export.hpp"

namespace polymath {
namespace {

void write_prompts(const lm::LanguageModel& model, const Selection& data, const Path& path) {
  StagedFile file(path);
  for (const auto samples : cut_into_batches(data.samples, kStretch)) {
    for (const Context& context : data.dataset->read_contexts(samples, model.retrievals()))
      file.append(lm::describe_prompt(model, context) + "\n");
  }
  file.commit();
}

}  // namespace

void export_run(World& world, const ExportOptions& options) {
  namespace fs = std::filesystem;
  if (options.out.empty()) refuse("the folder's name is empty");
  const Path out = weakly_canonical(absolute(options.out) / "").parent_path();
  if (exists(out) && (!is_directory(out) || !fs::is_empty(out)))
    refuse("{}: is not an empty folder, and would be replaced. Use another.", options.out.string());
  const LoadedRun run(world, options);
  const auto* model = dynamic_cast<const lm::LanguageModel*>(&run.model());
  if (model == nullptr)
    refuse("{}: is a run of {}, and only one of lm can be exported", options.run.string(),
           run.identity().model);
  if (!world.is_first()) return;

  const Path staged = fmt::format("{}.{}.partial", out.string(), getpid());
  try {
    if (options.data) {
      write_prompts(*model, run.open(*options.data, options.split, LoadedRun::LastQuestion::kAnswer),
                    staged / "prompts.jsonl");
    }
    lm::write_pretrained(*model, staged);
    fs::rename(staged, out);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(staged, ignored);
    throw;
  }
  log::info("wrote {}", options.out.string());
}

}  // namespace polymath
