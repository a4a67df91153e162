#include "training/recorder.hpp"

#include <array>
#include <utility>
#include <variant>

#include "inference/snapshot.hpp"
#include "runs/run_writer.hpp"
#include "sharding/knowledge_file.hpp"

namespace polymath {
namespace {

RunIdentity identity_of(const Configuration& configuration, const Pack& pack, const Optimizer& optimizer) {
  RunIdentity identity{.model = configuration.model_name,
                       .pack_fingerprint = pack.fingerprint(),
                       .answering_weights = optimizer.name_of_answering_weights()};
  if (pack.knowledge() != nullptr) identity.knowledge_fingerprint = pack.knowledge_fingerprint();
  if (pack.split("valid")->read_contexts(std::array{int64_t{0}}).front().turns.back().role == Role::kPeer)
    identity.peers = true;
  return identity;
}

class FolderRecorder final : public Recorder {
 public:
  FolderRecorder(const Path& run, const Configuration& configuration, const Pack& pack,
                 const ParameterSet& parameters, const Optimizer& optimizer)
      : log_every_(configuration.train.log_every),
        pack_(pack),
        parameters_(parameters),
        optimizer_(optimizer),
        writer_(run, identity_of(configuration, pack, optimizer), configuration.keys,
                configuration.train.keep_checkpoints) {}

  std::optional<TrainingState> restore() override {
    const auto state = writer_.restore([&](const ArchiveReader& checkpoint) {
      for (const auto& [name, flat] : optimizer_.buffers())
        load_from_archive(checkpoint, name, parameters_, flat);
    });
    if (state) saved_state_ = state->to_json();
    return state;
  }

  void begin(const TrainingState& state, const StartEvent& start) override {
    writer_.begin(state, start);
    const Path copy = writer_.folder().knowledge_file();
    if (pack_.knowledge() != nullptr && (state.step == 0 || !exists(copy)))
      write_knowledge_file(copy, *pack_.knowledge());
  }

  void log(const Event& event) override {
    const auto* step = std::get_if<StepEvent>(&event);
    step != nullptr && step->step % log_every_ != 0 ? writer_.check() : writer_.log(event);
  }

  void save(const TrainingState& state, bool is_best) override {
    if (std::exchange(saved_state_, state.to_json()) == state.to_json()) return;
    writer_.wait();  // first, so that there is one copy at most
    Archive checkpoint{.texts = {{"lexicon", pack_.lexicon().to_json()}}};
    std::optional<Archive> best;
    for (const auto& [name, flat] : optimizer_.buffers()) {
      const Tensor host = flat.cpu();
      add_to_archive(checkpoint, name, parameters_, host);
      if (is_best && name == optimizer_.name_of_answering_weights())
        add_to_archive(best.emplace(), name, parameters_, host);
    }
    writer_.save(state, std::move(checkpoint), std::move(best));
  }

  void release_buffers() override {
    // What came from a GPU is a copy already.
    if (parameters_.values().is_cpu()) writer_.release_buffers();
  }

  void wait() override { writer_.wait(); }

 private:
  int64_t log_every_;
  const Pack& pack_;
  const ParameterSet& parameters_;
  const Optimizer& optimizer_;
  std::string saved_state_;
  RunWriter writer_;
};

}  // namespace

std::unique_ptr<Recorder> record_into(const Path& run, const Configuration& configuration, const Pack& pack,
                                      const ParameterSet& parameters, const Optimizer& optimizer) {
  return std::make_unique<FolderRecorder>(run, configuration, pack, parameters, optimizer);
}

}  // namespace polymath
