#include "report/run_record.hpp"

#include <algorithm>

namespace polymath::report {

void Curve::Point::absorb(const Point& later) {
  count += later.count;
  const double share = static_cast<double>(later.count) / static_cast<double>(count);
  step = std::lerp(step, later.step, share);
  mean = std::lerp(mean, later.mean, share);
  low = std::min(low, later.low);
  high = std::max(high, later.high);
}

void Curve::add(int64_t step, double value) {
  if (!std::isfinite(value)) return;
  const Point point{static_cast<double>(step), value, value, value};
  if (!points_.empty() && points_.back().count < stride_) {
    points_.back().absorb(point);
    return;
  }
  if (points_.size() == 2 * most_pairs_) {
    for (size_t pair = 0; pair < most_pairs_; ++pair) {
      points_[pair] = points_[2 * pair];
      points_[pair].absorb(points_[2 * pair + 1]);
    }
    points_.resize(most_pairs_);
    stride_ *= 2;
  }
  points_.push_back(point);
}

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
  perplexity.add(steps, event.valid_perplexity);
  if (event.valid_bleu_4) bleu_4.add(steps, *event.valid_bleu_4);
  if (event.valid_entity_f1) entity_f1.add(steps, *event.valid_entity_f1);
  if (event.learning_rate > 0 && event.learning_rate == rate_ / 2) halvings.push_back(event);
  if (event.best) best = event;
  rate_ = event.learning_rate;
}

}  // namespace polymath::report
