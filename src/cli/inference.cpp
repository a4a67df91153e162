#include "cli/inference.hpp"

#include "cli/configuration.hpp"
#include "cli/knowledge_options.hpp"
#include "common/log.hpp"
#include "training/run_knowledge.hpp"

namespace polymath {
namespace {

std::unique_ptr<Dataset> open_data(const InferenceOptions& options, const TrainedModel& model) {
  if (is_pack(options.data) && !options.knowledge.empty()) {
    refuse(
        "{}: a pack's samples have their knowledge already. Give a JSON Lines file as --data, or pack again.",
        options.data.string());
  }
  const auto shared = is_pack(options.data) ? nullptr : index_knowledge(model, options.knowledge);
  return open_dataset(options.data, options.split, model.lexicon().tokenizer, shared.get());
}

}  // namespace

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
  declare_without_data(arguments);
  arguments.required("data", "PACK.h5", data, "a pack, or a JSON Lines file of dialogues")
      .optional("split", "test", split, "of the pack: train, valid or test");
}

void InferenceOptions::declare_without_data(Arguments& arguments) {
  arguments.required("run", "DIR", run, "the run folder, or a model file")
      .optional("beam", "N", beam, "the search's width, in place of the configuration's")
      .repeated("set", "KEY=VALUE", overrides, "changes a search key, a data key, the device or the threads");
  add_knowledge_options(arguments, knowledge);
}

std::vector<Path> InferenceOptions::inputs(const LoadedRun& loaded) const {
  std::vector<Path> all = knowledge.list();
  all.insert(all.end(), {data, loaded.file.path(), knowledge_file_of(loaded.file)});
  return all;
}

std::vector<std::string> InferenceOptions::all_overrides() const {
  std::vector<std::string> all = overrides;
  if (beam) all.insert(all.end(), {fmt::format("search.beam={}", *beam), "search.draws=0"});
  return all;
}

SelectedData::SelectedData(const InferenceOptions& options, const LoadedRun& run)
    : dataset(open_data(options, run.file)), samples(select_samples(*dataset, run.configuration->data)) {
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
