#include "cli/explain.hpp"

#include "models/model.hpp"

namespace polymath {

report::Answer explain(const LoadedRun& run, const Sample& sample) {
  const at::NoGradGuard no_gradient;
  const Model& model = *run.model;
  const auto batch = model.collate({sample}, Purpose::kAnswering);
  const Hypothesis found = search(*model.start_decoding(*batch), 1, run.configuration->search).front();
  report::Answer answer{.words = found.said, .text = run.file.lexicon().join(found.said, sample)};

  // Replayed, so that search need not keep the gates of every hypothesis.
  const auto decoder = model.start_decoding(*batch);
  int64_t previous = kBegin;
  for (const int64_t word : found.words) {
    decoder->advance({0}, {std::exchange(previous, word)});
    answer.gates.push_back(decoder->gates(0));
  }
  answer.heat_maps = model.heat_maps(*model.collate({sample}, Purpose::kScoring));
  return answer;
}

}  // namespace polymath
