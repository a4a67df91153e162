#include "inference/model_file.hpp"

#include "common/log.hpp"
#include "inference/snapshot.hpp"
#include "models/model.hpp"

namespace polymath {
namespace {

Path model_file_of(const Path& run) {
  if (!is_directory(run)) return run;
  const auto file = RunFolder{run}.model_file();
  if (!file) refuse("{}: holds no trained model", run.string());
  if (*file != CheckpointStore::best_of(run))
    log::warn("no epoch has been validated yet; using {}", file->string());
  return *file;
}

}  // namespace

ModelFile::ModelFile(const Path& run_or_file)
    : archive(model_file_of(run_or_file)),
      identity(RunIdentity::from_json(archive.text("identity"), archive.path())),
      lexicon(Lexicon::from_json(archive.text("lexicon"), archive.path())) {}

Configuration ModelFile::configuration(std::vector<std::string> overrides) const {
  // The configuration may have a relative path, which leads nowhere from another working folder.
  if (identity.base.base) overrides.insert(overrides.begin(), "model.base=" + *identity.base.base);
  return {archive.text("configuration"), archive.path().string(), overrides};
}

std::shared_ptr<Model> ModelFile::load(const ModelConfig& config) const {
  auto model = config.build(lexicon, identity.base);
  load_from_archive(archive, identity.answering_weights, model->parameters(), model->parameters().values());
  return model;
}

}  // namespace polymath
