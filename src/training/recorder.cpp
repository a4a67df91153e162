#include "training/recorder.hpp"

#include "common/log.hpp"
#include "inference/sentence_finder.hpp"
#include "inference/snapshot.hpp"
#include "lookup/desk.hpp"

namespace polymath {

std::optional<TrainingState> Recorder::open(const Path& run) {
  RunIdentity identity{.model = configuration_.model_name,
                       .pack_fingerprint = pack_.fingerprint(),
                       .base = base_,
                       .answering_weights = optimizer_.name_of_answering_weights()};
  if (pack_.knowledge() != nullptr) identity.knowledge_fingerprint = pack_.knowledge_fingerprint();
  if (pack_.lexicon().has_log &&
      pack_.split("valid")->read_contexts(std::array{int64_t{0}}).front().turns.back().role == Role::kPeer)
    identity.peers = true;

  RunWriter& writer =
      writer_.emplace(run, identity, configuration_.keys, configuration_.train.keep_checkpoints);
  auto state = writer.restore([&](const ArchiveReader& checkpoint) {
    for (const auto& [name, flat] : optimizer_.buffers())
      load_from_archive(checkpoint, name, parameters_, flat);
  });
  if (!state) return state;
  saved_state_ = state->to_json();
  writer.mend_best(*state, [&](const ArchiveReader& file) {
    const Tensor host = at::empty({parameters_.values().numel()});
    Archive weights;
    load_from_archive(file, identity.answering_weights, parameters_, host);
    add_to_archive(weights, identity.answering_weights, parameters_, host);
    return weights;
  });
  return state;
}

void Recorder::begin(const TrainingState& state, const StartEvent& start) {
  if (!writer_) return;
  writer_->begin(state, start);
  const Path copy = writer_->folder().knowledge_file();
  if (pack_.knowledge() == nullptr) return;
  try {
    if (state.step > 0 && read_knowledge_file(copy, pack_.knowledge_fingerprint())) return;
  } catch (const hdf5::DamagedFile& damage) {
    log::warn("{}; it is rebuilt from the pack", damage.what());
  }
  SentenceFinder finder(configuration_.search());
  if (writes_lookups_ && !pack_.knowledge()->passages.empty())
    finder.reader_for(lookup::Desk(pack_.drills("valid")->shared_pointer(), pack_.lexicon().language).pages);
  write_knowledge_file(copy, *pack_.knowledge(), finder.vectors());
}

void Recorder::log(const Event& event) {
  if (!writer_) return;
  const auto* step = std::get_if<StepEvent>(&event);
  step != nullptr && step->step % configuration_.train.log_every != 0 ? writer_->check()
                                                                      : writer_->log(event);
}

void Recorder::save(const TrainingState& state, bool is_best) {
  if (!writer_ || std::exchange(saved_state_, state.to_json()) == state.to_json()) return;
  writer_->wait();  // first, so that there is one copy at most
  Archive checkpoint{.texts = {{"lexicon", pack_.lexicon().to_json()}}};
  std::optional<Archive> best;
  for (const auto& [name, flat] : optimizer_.buffers()) {
    const Tensor host = flat.cpu();
    add_to_archive(checkpoint, name, parameters_, host);
    if (is_best && name == optimizer_.name_of_answering_weights())
      add_to_archive(best.emplace(), name, parameters_, host);
  }
  writer_->save(state, std::move(checkpoint), std::move(best));
}

void Recorder::release_buffers() {
  // What came from a GPU is a copy already.
  if (writer_ && parameters_.values().is_cpu()) writer_->release_buffers();
}

void Recorder::wait() {
  if (writer_) writer_->wait();
}

}  // namespace polymath
