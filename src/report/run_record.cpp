#include "report/run_record.hpp"

#include <variant>

namespace polymath::report {

RunRecord::RunRecord(RunFolder run, size_t most_points)
    : folder(std::move(run)),
      identity(folder.identity().value_or(RunIdentity())),
      loss(most_points),
      learning_rate(most_points),
      perplexity(most_points),
      bleu_4(most_points),
      entity_f1(most_points) {
  read_events(folder, [&](const Event& event, double /*time*/) {
    std::visit([&](const auto& one) { add(one); }, event);
  });
}

void RunRecord::add(const StartEvent& event) {
  start = event;
  ++starts;
}

void RunRecord::add(const StepEvent& event) {
  steps = last_step.emplace(event).step;
  loss.add(steps, event.loss);
  learning_rate.add(steps, event.learning_rate);
  if (epochs.empty()) rate_ = event.learning_rate;
}

void RunRecord::add(const SkipEvent& event) {
  steps = event.step;
  ++skipped;
}

void RunRecord::add(const EpochEvent& event) {
  steps = epochs.emplace_back(event).step;
  perplexity.add(steps, event.perplexity);
  if (event.bleu_4) bleu_4.add(steps, *event.bleu_4);
  if (event.entity_f1) entity_f1.add(steps, *event.entity_f1);
  if (event.learning_rate > 0 && event.learning_rate == rate_ / 2) halvings.push_back(event);
  if (event.best) best = event;
  rate_ = event.learning_rate;
}

}  // namespace polymath::report
