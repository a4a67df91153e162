#include "training/run_folder.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "common/log.hpp"
#include "sharding/knowledge_file.hpp"
#include "training/snapshot.hpp"

namespace polymath {
namespace fs = std::filesystem;
namespace {

bool is_between_peers(const Dataset& dataset) {
  const std::vector<Sample> first = dataset.read(std::array{int64_t{0}});
  return first[0].dialogue->turns[first[0].view.turn - 1].speaker == Speaker::kPeer;
}

}  // namespace

RunFolder::MadeFolders::MadeFolders(const Path& path) {
  if (path.empty()) refuse("the run folder's name is empty");
  std::error_code error;
  for (Path folder = fs::absolute(path); !fs::exists(folder, error); folder = folder.parent_path())
    made.push_back(folder);
  fs::create_directories(path, error);
  if (error) refuse("cannot make the run folder {}: {}", path.string(), error.message());
}

RunFolder::MadeFolders::~MadeFolders() {
  for (const Path& folder : made) rmdir(folder.c_str());
}

RunFolder::RunFolder(const Path& path, const Configuration& configuration, const Pack& pack,
                     const ParameterSet& parameters, const Optimizer& optimizer)
    : path_(path),
      configuration_(configuration),
      pack_(pack),
      parameters_(parameters),
      optimizer_(optimizer),
      peers_(is_between_peers(*pack.split("valid"))),
      folders_(path),
      lock_(path),
      store_(path, configuration.train.keep_checkpoints) {}

std::string RunFolder::identity() const {
  JsonObject json;
  json.add("version", POLYMATH_VERSION)
      .add("model", configuration_.model_name)
      .add("pack_fingerprint", pack_.fingerprint());
  if (pack_.knowledge() != nullptr) json.add("knowledge_fingerprint", pack_.knowledge_fingerprint());
  if (peers_) json.add("peers", true);
  json.add("answering_weights", optimizer_.name_of_answering_weights());
  return json.add_json("settings", configuration_.keys.binding_json()).text();
}

void RunFolder::refuse_another_run(const std::string& identity_json) const {
  const JsonDocument json(identity_json, path_.string());
  const Json identity = json.root();
  std::vector<std::string> changes = configuration_.keys.changes_since(identity.at("settings"));
  if (const std::string& model = identity.at("model").string(); model != configuration_.model_name) {
    changes = {fmt::format(R"(model.name was "{}" and is now "{}")", model, configuration_.model_name)};
  }
  if (const std::string& fingerprint = identity.at("pack_fingerprint").string();
      fingerprint != pack_.fingerprint()) {
    changes.push_back(
        fmt::format("the pack's fingerprint was {} and is now {}", fingerprint, pack_.fingerprint()));
  }
  if (!changes.empty())
    refuse("{}: holds another run: {}. Use another folder.", path_.string(), fmt::join(changes, "; "));
}

std::optional<TrainingState> RunFolder::restore() {
  std::optional<TrainingState> state;
  store_.load_newest([&](const ArchiveReader& checkpoint) {
    refuse_another_run(checkpoint.text("identity"));
    for (const auto& [name, flat] : optimizer_.buffers())
      load_from_archive(checkpoint, name, parameters_, flat);
    state = TrainingState::from_json(checkpoint.text("state"));
  });
  if (state) return state;

  // Starting afresh must not overwrite what is not ours to lose.
  const Path best = CheckpointStore::best_of(path_);
  if (fs::exists(best)) {
    const ArchiveReader model(best);
    refuse_another_run(model.text("identity"));
    if (TrainingState::from_json(model.text("state")).schedule.epochs > 1) {
      refuse("{}: has a trained model but no checkpoint to resume from. Use another folder.", path_.string());
    }
  }
  std::vector<Path> files = {MetricsLog::path_in(path_), path_ / "config.toml"};
  if (pack_.knowledge() != nullptr) files.push_back(knowledge_file_in(path_));
  for (const Path& file : files) {
    if (fs::exists(file) && !fs::exists(path_ / "run.json"))
      refuse("{}: a new run would replace this file. Use another folder.", file.string());
  }
  return std::nullopt;
}

void RunFolder::begin(const TrainingState& state, JsonObject start) {
  for (const Path& folder : {path_, CheckpointStore::folder_of(path_), path_ / "tensorboard"})
    StagedFile::sweep(folder);
  write_file(path_ / "run.json", identity() + "\n");
  write_file(path_ / "config.toml", configuration_.keys.to_toml());
  if (pack_.knowledge() != nullptr && (state.step == 0 || !fs::exists(knowledge_file_in(path_))))
    write_knowledge_file(knowledge_file_in(path_), *pack_.knowledge());
  log::copy_to(path_ / "train.log");
  metrics_.emplace(path_, state);
  log(start.add("version", POLYMATH_VERSION));
}

void RunFolder::log(JsonObject event) {
  check();
  if (metrics_) metrics_->write(std::move(event));
}

void RunFolder::check() {
  store_.poll();
  if (since_confirmed_.seconds() < 1) return;
  lock_.confirm();
  since_confirmed_.restart();
}

void RunFolder::save(const TrainingState& state, bool is_best) {
  store_.wait();  // first, so that there is one copy at most
  lock_.confirm();
  if (metrics_) metrics_->flush_to_disk();
  Archive checkpoint{.texts = {{"identity", identity()},
                               {"configuration", configuration_.keys.to_toml()},
                               {"lexicon", pack_.lexicon().to_json()},
                               {"state", state.to_json()}}};
  std::optional<Archive> best;
  if (is_best) best = checkpoint;
  for (const auto& [name, flat] : optimizer_.buffers()) {
    const Tensor host = flat.cpu();
    add_to_archive(checkpoint, name, parameters_, host);
    if (best && name == optimizer_.name_of_answering_weights())
      add_to_archive(*best, name, parameters_, host);
  }
  store_.save(state.step, std::move(checkpoint), std::move(best));
}

void RunFolder::let_go() {
  // What came from a GPU is a copy already.
  if (parameters_.values().is_cpu()) store_.let_go();
}

}  // namespace polymath
