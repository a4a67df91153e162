#include "inference/passes.hpp"

#include <sstream>

#include "common/progress.hpp"
#include "distributed/watchdog.hpp"
#include "models/model.hpp"
#include "sharding/prefetcher.hpp"

namespace polymath {
namespace {

/// Calls `work(batch)` on each rank in each round. In the last round, a rank's batch may be null.
void in_rounds(const Pass& pass, const std::string& label,
               const std::function<std::unique_ptr<Batch>(std::span<const int64_t>)>& collate,
               const std::function<void(const Batch*)>& work) {
  const int64_t batch_size = pass.assistant.settings().batch;
  const auto batches = cut_into_batches(pass.data.samples, batch_size);
  const int64_t ranks = pass.world.size();
  const int64_t rounds = (std::ssize(batches) + ranks - 1) / ranks;
  Prefetcher<std::unique_ptr<Batch>> reader(0, rounds, [&](int64_t round) {
    const int64_t index = round * ranks + pass.world.rank();
    return index < std::ssize(batches) ? collate(batches[index]) : nullptr;
  });
  Progress progress(label, "samples", std::ssize(pass.data.samples));
  const at::NoGradGuard no_gradient;
  for (int64_t round = 0; round < rounds; ++round) {
    work(reader.next().get());
    Watchdog::feed();
    std::array<double, 1> stopping = {pass.wants_to_stop() ? 1.0 : 0.0};
    pass.world.sum(stopping);
    if (stopping[0] > 0) throw Interrupted();
    progress.update(std::min((round + 1) * ranks * batch_size, std::ssize(pass.data.samples)));
  }
}

}  // namespace

Likelihood Pass::measure_likelihood() const {
  const Model& model = assistant.model();
  const auto collate = [&](auto samples) {
    return model.collate_with_targets(data.dataset->read(samples, model.retrievals()));
  };
  Likelihood own;
  in_rounds(*this, "perplexity", collate, [&](const Batch* batch) {
    if (batch == nullptr) return;
    own.loss -= model.log_probabilities(*batch, std::nullopt).sum(at::kDouble).item<double>();
    own.targets += static_cast<double>(batch->targets);
    own.samples += static_cast<double>(batch->contexts.size());
    own.unknown_targets += static_cast<double>(batch->unknown_targets);
    own.unreachable_entities += static_cast<double>(batch->unreachable_entities);
  });
  return world.sum_fields(own);
}

std::vector<std::string> Pass::answer(bool with_citations) const {
  const auto collate = [&](auto samples) {
    return assistant.model().collate(data.dataset->read_contexts(samples, assistant.model().retrievals()));
  };
  std::vector<std::string> answers;
  in_rounds(*this, "answers", collate, [&](const Batch* batch) {
    std::string own;
    if (batch != nullptr) {
      for (const Answer& answer : assistant.answer(*batch))
        own += answer.to_json(with_citations).text() + "\n";
    }
    for (const std::string& lines : world.gather(own)) {
      std::istringstream stream(lines);
      for (std::string line; world.is_first() && std::getline(stream, line);) answers.push_back(line);
    }
  });
  return answers;
}

}  // namespace polymath
