#include "training/trainer.hpp"

#include <algorithm>

#include "common/hash.hpp"
#include "common/log.hpp"
#include "common/progress.hpp"
#include "decoding/passes.hpp"
#include "distributed/watchdog.hpp"
#include "sharding/prefetcher.hpp"

namespace polymath {

Configuration::Configuration(std::string name) : model(recipe_for(name)) {
  keys.add("model.name", model_name);
  model_name = std::move(name);
  model->declare(keys);
  data.declare(keys);
  train.declare(keys);
  device.declare(keys);
  search.declare(keys);
}

ExitStatus train(World& world, const Configuration& configuration, const Path& pack, const Path& run) {
  return Trainer(world, configuration, pack, run).run();
}

Trainer::Trainer(World& world, const Configuration& configuration, const Path& pack, const Path& run)
    : world_(world),
      configuration_(configuration),
      settings_(configuration.train),
      device_(claim_device(world, configuration.device)),
      pack_path_(pack),
      pack_(pack),
      train_(pack_.split("train")),
      valid_(pack_.split("valid")),
      train_samples_(select_share(*train_, select_samples(*train_, configuration.data),
                                  configuration.data.train_share, settings_.seed)),
      valid_samples_(select_samples(*valid_, configuration.data)),
      model_(configuration.model->build(pack_.lexicon())),
      optimizer_(model_->parameters(), settings_),
      collective_(make_collective(world)),
      reducer_(model_->parameters(), *collective_),
      state_{.schedule = {.learning_rate = settings_.learning_rate}} {
  // A job of mixed packs or settings would deadlock, or train on nonsense.
  const std::string view = pack_.fingerprint() + configuration.keys.binding_json();
  if (world.broadcast(view) != view)
    refuse("rank {} has another pack or configuration than rank 0", world.rank());
  if (!world.is_first()) return;
  folder_.emplace(run, configuration, pack_, model_->parameters(), optimizer_);
  if (settings_.best_by == "answers") scorer_.emplace(*valid_, valid_samples_, pack_.lexicon());
}

ExitStatus Trainer::run() {
  start_or_resume();
  world_.set_patience(settings_.hang_seconds);
  {
    const Watchdog watchdog(world_.rank(), settings_.hang_seconds);
    while (!is_finished() && train_epoch() && validate()) {
      save(state_.schedule.last_is_best());
    }
    save(false);
    if (folder_) folder_->wait();
  }
  const bool requeue = stopping_ && !is_finished();
  log::info("{} at step {}: {}", requeue ? "saved" : "finished", state_.step, why_it_ended());
  return requeue ? kRequeue : kFinished;
}

void Trainer::start_or_resume() {
  ParameterSet& parameters = model_->parameters();
  if (folder_) {
    if (const auto restored = folder_->restore()) {
      state_ = *restored;
      saved_state_ = state_.to_json();
    } else {
      parameters.initialize(settings_.seed);
      model_->pretrain(*train_, train_samples_, settings_.seed);
    }
    const char* job = std::getenv("SLURM_JOB_ID");
    JsonObject start;
    start.add("event", "start")
        .add("parameters", parameters.count())
        .add("ranks", world_.size())
        .add("device", device_);
    start.add("collective", collective_->name())
        .add("resumes_after", state_.step)
        .add("hosts", world_.hosts());
    start.add("pack", absolute(pack_path_).string()).add("oracle", valid_->oracle());
    folder_->begin(state_, start.add_json("job_id", job != nullptr ? to_json(job) : "null"));
  }
  state_ = TrainingState::from_json(world_.broadcast(state_.to_json()));
  for (const NamedBuffer& buffer : optimizer_.buffers()) collective_->start_broadcast(buffer.flat);
  collective_->wait();
  log::info("{} {} with {} parameters on {} samples",
            state_.step == 0 ? "training" : fmt::format("resuming after step {}:", state_.step),
            configuration_.model_name, parameters.count(), train_samples_.size());
}

bool Trainer::train_epoch() {
  const int64_t epoch = state_.schedule.epochs + 1;
  const std::vector<int64_t> order = shuffle_epoch(train_samples_, settings_.seed, epoch);
  const auto steps = cut_into_batches(order, settings_.batch);
  Prefetcher<MicroBatches> reader(state_.steps_in_epoch, std::ssize(steps),
                                  [&](int64_t index) { return read_step(steps[index]); });
  Progress progress(fmt::format("epoch {}", epoch), "steps", std::ssize(steps), state_.steps_in_epoch);
  while (state_.steps_in_epoch < std::ssize(steps)) {
    if (at_step_limit()) return false;
    const Tally tally = step([&] { return reader.next(); });
    progress.update(state_.steps_in_epoch, fmt::format("loss {:.3f}", tally.loss / tally.targets));
    const bool epoch_over = state_.steps_in_epoch == std::ssize(steps);
    stopping_ = tally.wish_to_stop > 0 && (epoch_over || !at_step_limit());
    if (stopping_) return false;
    const bool due = tally.wish_to_save > 0 ||
                     (settings_.checkpoint_every > 0 && state_.step % settings_.checkpoint_every == 0);
    if (due) save(false);
  }
  return true;
}

Trainer::MicroBatches Trainer::read_step(std::span<const int64_t> samples) const {
  const auto cost = [&](int64_t sample) { return model_->cost(train_->entries()[sample]); };
  const std::vector<int64_t> own = deal_by_cost(samples, cost, world_.rank(), world_.size());
  MicroBatches batches;
  for (const auto part : cut_into_batches(own, settings_.micro_batch)) {
    batches.push_back(model_->collate(train_->read(part), Purpose::kScoring));
  }
  return batches;
}

// The gradient is of the summed loss; the optimizer divides it by the step's count of targets over all ranks.
Trainer::Tally Trainer::compute_gradient(const MicroBatches& batches) {
  const uint64_t dropout_key = mix(mix(settings_.seed, "dropout"), state_.step);
  const Tensor loss = ops::zeros({});
  Tally tally;
  model_->parameters().begin_step();
  for (const auto& batch : batches) {
    const Tensor own = -model_->log_probabilities(*batch, dropout_key).sum();
    model_->parameters().backward(own, [&] {
      if (batch == batches.back()) reducer_.send_settled();
    });
    loss.add_(own.detach());
    tally.targets += static_cast<double>(batch->targets);
    tally.samples += static_cast<double>(batch->samples.size());
  }
  reducer_.finish();

  tally.loss = loss.item<double>();
  tally.wish_to_stop = wants_to_stop() ? 1 : 0;
  tally.wish_to_save =
      settings_.checkpoint_minutes > 0 && since_saved_.seconds() > 60 * settings_.checkpoint_minutes ? 1 : 0;
  return world_.sum_fields(tally);
}

Trainer::Tally Trainer::step(const std::function<MicroBatches()>& read) {
  const Stopwatch watch;
  ++state_.steps_in_epoch;
  Watchdog::enter_step(++state_.step);
  const MicroBatches batches = read();
  const double waiting = watch.seconds();
  const Tally tally = compute_gradient(batches);
  const double norm = optimizer_.gradient_norm(tally.targets);
  if (!std::isfinite(tally.loss) || !std::isfinite(norm)) {
    skip_step();
    return tally;
  }
  state_.skipped_in_a_row = 0;
  const Stopwatch copying;
  if (folder_) folder_->let_go();
  const double copy_seconds = copying.seconds();
  optimizer_.update(state_.step - state_.skipped, state_.schedule.learning_rate, tally.targets, norm);
  longest_step_ = std::max(longest_step_, watch.seconds());

  if (folder_) folder_->check();
  if (folder_ && state_.step % settings_.log_every == 0) {
    JsonObject event;
    event.add("event", "step").add("step", state_.step).add("loss", tally.loss / tally.targets);
    event.add("tokens", std::lround(tally.targets))
        .add("samples", std::lround(tally.samples))
        .add("seconds", watch.seconds());
    event.add("data_seconds", waiting).add("checkpoint_seconds", copy_seconds);
    folder_->log(event.add("learning_rate", state_.schedule.learning_rate).add("gradient_norm", norm));
  }
  return tally;
}

void Trainer::skip_step() {
  optimizer_.discard_gradient();
  ++state_.skipped;
  log::warn("step {} is skipped: its loss or gradient is not finite", state_.step);
  if (folder_)
    folder_->log(JsonObject().add("event", "skip").add("step", state_.step).add("skipped", state_.skipped));
  if (++state_.skipped_in_a_row >= settings_.max_skipped) {
    fail(
        "the loss or gradient was not finite for {} steps in a row, up to step {}; try a lower "
        "train.learning_rate",
        state_.skipped_in_a_row, state_.step);
  }
}

bool Trainer::validate() {
  if (folder_) folder_->let_go();
  const Optimizer::UsingAverage averaged(optimizer_);
  const Pass pass{world_, *model_, *valid_, valid_samples_, [&] { return wants_to_stop(); }};
  Likelihood likelihood;
  std::vector<std::string> answers;
  try {
    likelihood = pass.measure_likelihood(configuration_.search.batch);
    if (settings_.best_by == "answers") answers = pass.answer(pack_.lexicon(), configuration_.search);
  } catch (const Interrupted&) {
    stopping_ = true;
    return false;
  }

  JsonObject event;
  event.add("event", "epoch").add("epoch", state_.schedule.epochs + 1).add("step", state_.step);
  event.add("valid_perplexity", likelihood.perplexity())
      .add("valid_samples", std::lround(likelihood.samples));
  std::string summary = fmt::format("validation perplexity {:.3f}", likelihood.perplexity());
  std::array<double, 1> cost = {world_.is_first() ? likelihood.perplexity() : 0};
  if (scorer_) {
    Overlap overlap;
    for (const Overlap& one : scorer_->overlaps(tokens_of(answers))) overlap += one;
    event.add("valid_bleu_4", overlap.bleu.score()).add("valid_entity_f1", overlap.entities.f1());
    summary += fmt::format(", BLEU-4 {:.2f}, entity F1 {:.2f}", overlap.bleu.score(), overlap.entities.f1());
    if (std::isfinite(cost[0])) cost[0] = -overlap.bleu.score() - overlap.entities.f1();
  }
  world_.sum(cost);

  Schedule& schedule = state_.schedule;
  schedule.end_epoch(likelihood.perplexity(), cost[0]);
  state_.steps_in_epoch = 0;
  if (folder_)
    folder_->log(event.add("learning_rate", schedule.learning_rate).add("best", schedule.last_is_best()));
  log::info("epoch {}: {}{}{}{}", schedule.epochs, summary, valid_->oracle() ? " (oracle knowledge)" : "",
            schedule.last_is_best() ? "; the best so far" : "",
            schedule.rises > 0 ? fmt::format("; the rate is halved to {}", schedule.learning_rate) : "");
  return true;
}

void Trainer::save(bool is_best) {
  since_saved_.restart();
  if (!folder_) return;
  const std::string state = state_.to_json();
  if (std::exchange(saved_state_, state) != state) folder_->save(state_, is_best);
}

bool Trainer::is_finished() const {
  return state_.schedule.has_stopped() ||
         (settings_.max_epochs > 0 && state_.schedule.epochs >= settings_.max_epochs);
}

bool Trainer::at_step_limit() const { return settings_.max_steps > 0 && state_.step >= settings_.max_steps; }

bool Trainer::wants_to_stop() const {
  if (stop_signalled()) return true;
  // Each start makes some progress, or a short limit would requeue the job for ever.
  if (settings_.max_minutes == 0 || longest_step_ == 0) return false;
  constexpr double kSlowDiskBytesASecond = 50e6;
  constexpr double kSecondsToStartAndEnd = 2;
  const double bytes =
      static_cast<double>(model_->parameters().values().nbytes() * (optimizer_.buffers().size() + 1));
  const double reserve = 2 * longest_step_ + bytes / kSlowDiskBytesASecond + kSecondsToStartAndEnd;
  return since_start_.seconds() + reserve > 60 * settings_.max_minutes;
}

std::string Trainer::why_it_ended() const {
  const std::string best =
      state_.schedule.best_epoch > 0 ? fmt::format("; the best epoch is {}", state_.schedule.best_epoch) : "";
  if (state_.schedule.has_stopped()) return "the perplexity rose twice running" + best;
  if (is_finished()) return "train.max_epochs is reached" + best;
  return stopping_ ? "the same command resumes the run" : "train.max_steps is reached" + best;
}

}  // namespace polymath
