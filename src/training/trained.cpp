#include "training/trained.hpp"

#include "checkpoints/store.hpp"
#include "common/log.hpp"
#include "models/model.hpp"
#include "training/snapshot.hpp"

namespace polymath {
namespace {

Path model_file_of(const Path& run) {
  if (!is_directory(run)) return run;
  if (exists(CheckpointStore::best_of(run))) return CheckpointStore::best_of(run);
  const std::vector<Path> checkpoints = CheckpointStore::list(run);
  if (checkpoints.empty()) refuse("{}: holds no trained model", run.string());
  log::warn("no epoch has been validated yet; using {}", checkpoints.front().string());
  return checkpoints.front();
}

}  // namespace

TrainedModel::TrainedModel(const Path& run) : archive_(model_file_of(run)) {
  const JsonDocument lexicon(archive_.text("lexicon"), path().string());
  lexicon_ = Lexicon::from_json(lexicon.root());
}

bool TrainedModel::was_trained_on_peers() const {
  const JsonDocument json(identity(), path().string());
  return json.root().find("peers").has_value();
}

std::shared_ptr<Model> TrainedModel::load(const ModelRecipe& recipe) const {
  const JsonDocument identity(archive_.text("identity"), path().string());
  auto model = recipe.build(lexicon_);
  load_from_archive(archive_, identity.root().at("answering_weights").string(), model->parameters(),
                    model->parameters().values());
  return model;
}

}  // namespace polymath
