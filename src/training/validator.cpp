#include "training/validator.hpp"

#include <fmt/format.h>

#include "common/log.hpp"

namespace polymath {

Validator::Validator(World& world, const Model& model, const Configuration& configuration, const Pack& pack)
    : world_(world),
      assistant_(model, configuration.search()),
      data_(select(model.writes_lookups() && configuration.train.best_by != "answers"
                       ? pack.split_with_drills("valid")
                       : pack.split("valid"),
                   configuration.data)),
      by_answers_(configuration.train.best_by == "answers") {
  if (by_answers_ && world.is_first()) scorer_.emplace(*data_.dataset, data_.samples, pack.lexicon());
}

std::optional<EpochEvent> Validator::end_epoch(TrainingState& state,
                                               const std::function<bool()>& wants_to_stop) const {
  const Pass pass{world_, assistant_, data_, wants_to_stop};
  Likelihood likelihood;
  std::vector<std::string> answers;
  try {
    likelihood = pass.measure_likelihood();
    if (by_answers_) answers = pass.answer();
  } catch (const Interrupted&) {
    return std::nullopt;
  }

  EpochEvent event{.step = state.step,
                   .valid_perplexity = likelihood.perplexity(),
                   .valid_samples = std::lround(likelihood.samples)};
  std::string summary = fmt::format("validation perplexity {:.3f}", event.valid_perplexity);
  std::array<double, 1> cost = {world_.is_first() ? event.valid_perplexity : 0};
  if (scorer_) {
    Overlap overlap;
    for (const Overlap& one : scorer_->overlaps(predictions_of(answers))) overlap += one;
    const double bleu = event.valid_bleu_4.emplace(overlap.bleu.score());
    const double f1 = event.valid_entity_f1.emplace(overlap.entities.f1());
    summary += fmt::format(", BLEU-4 {:.2f}, entity F1 {:.2f}", bleu, f1);
    if (std::isfinite(cost[0])) cost[0] = -bleu - f1;
  }
  world_.sum(cost);

  Schedule& schedule = state.schedule;
  schedule.end_epoch(event.valid_perplexity, cost[0]);
  state.steps_in_epoch = 0;
  event.epoch = schedule.epochs;
  event.learning_rate = schedule.learning_rate;
  event.best = schedule.last_is_best();
  log::info("epoch {}: {}{}{}{}", event.epoch, summary, oracle() ? " (oracle knowledge)" : "",
            event.best ? "; the best so far" : "",
            schedule.rises > 0 ? fmt::format("; the rate is halved to {}", schedule.learning_rate) : "");
  return event;
}

}  // namespace polymath
