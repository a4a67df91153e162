#include "training/data_parallel.hpp"

#include "common/hash.hpp"
#include "samples/prompt.hpp"

namespace polymath {

DataParallel::DataParallel(World& world, Model& model, const TrainSettings& settings)
    : world_(world),
      model_(model),
      settings_(settings),
      collective_(make_collective(world)),
      reducer_(model.parameters(), *collective_) {}

void DataParallel::broadcast(const Optimizer& optimizer) {
  for (const NamedBuffer& buffer : optimizer.buffers()) collective_->start_broadcast(buffer.flat);
  collective_->wait();
}

MicroBatches DataParallel::read(const Dataset& dataset, const SampleGroups& groups,
                                const SampleGroups::Step& step, int64_t epoch) const {
  const auto cost = [&](int64_t group) { return model_.cost_of(dataset, groups[group]); };
  const uint64_t prompt_key = mix(mix(settings_.seed, "prompts"), epoch);
  std::vector<Sample> own;
  for (const int64_t group : deal_by_cost(step, cost, world_.rank(), world_.size())) {
    for (Sample& sample : dataset.read(groups[group], model_.retrievals()))
      drop_prompt(own.emplace_back(std::move(sample)), mix(prompt_key, groups[group].front()));
  }
  return model_.cut_for_training(std::move(own), settings_.micro_batch);
}

StepTotals DataParallel::compute_gradient(const MicroBatches& batches, int64_t step) {
  const uint64_t dropout_key = mix(mix(settings_.seed, "dropout"), step);
  const Tensor loss = ops::zeros({});
  StepTotals totals;
  model_.parameters().begin_step();
  for (const auto& batch : batches) {
    const Tensor own = -model_.log_probabilities(*batch, dropout_key).sum();
    model_.parameters().backward(own, [&] {
      if (batch == batches.back()) reducer_.send_ready();
    });
    loss.add_(own.detach());
    totals.targets += static_cast<double>(batch->targets);
    totals.samples += static_cast<double>(batch->contexts.size());
  }
  reducer_.finish();
  totals.loss = loss.item<double>();
  return totals;
}

}  // namespace polymath
