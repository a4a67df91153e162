#include "cli/inference.hpp"

#include "cli/configuration.hpp"
#include "common/log.hpp"

namespace polymath {

LoadedRun::LoadedRun(World& world, const Path& run, std::vector<std::string> overrides) : file(run) {
  const auto trained = parse_configuration(file.configuration(), file.path().string(), {});
  // The machine that trained the model says nothing of this one.
  overrides.insert(overrides.begin(),
                   {"train.device=auto", "train.threads=0", "train.kernels=auto", "train.precision=float32"});
  configuration = parse_configuration(file.configuration(), file.path().string(), overrides);
  const JsonDocument binding(trained->keys.binding_json(), file.path().string());
  for (const std::string& change : configuration->keys.changes_since(binding.root())) {
    if (!change.starts_with("data.")) refuse("--set cannot change a trained model: {}", change);
  }
  claim_device(world, configuration->device);
  model = file.load(*configuration->model);
}

void InferenceOptions::declare(Arguments& arguments) {
  arguments.required("run", "DIR", run, "the run folder, or a model file")
      .required("data", "PACK.h5", data, "a pack, or a JSON Lines file of dialogues")
      .optional("split", "test", split, "of the pack: train, valid or test")
      .optional("beam", "N", beam, "the search's width, in place of the configuration's")
      .repeated("set", "KEY=VALUE", overrides, "changes a search key, a data key, the device or the threads");
}

std::vector<std::string> InferenceOptions::all_overrides() const {
  std::vector<std::string> all = overrides;
  if (beam) all.insert(all.end(), {fmt::format("search.beam={}", *beam), "search.draws=0"});
  return all;
}

SelectedData::SelectedData(const InferenceOptions& options, const LoadedRun& run)
    : dataset(open_dataset(options.data, options.split, run.file.lexicon().tokenizer)),
      samples(select_samples(*dataset, run.configuration->data)) {
  if (samples.size() < dataset->entries().size()) {
    log::warn("data.min_tables and data.max_tables keep {} of the {} samples", samples.size(),
              dataset->entries().size());
  }
}

void check_output(const World& world, const Path& out, const std::vector<Path>& inputs) {
  for (const Path& input : inputs) refuse_to_replace(input, out);
  if (world.is_first()) StagedFile(out).flush();
}

}  // namespace polymath
