#include "training/trainer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "common/log.hpp"
#include "common/progress.hpp"
#include "common/signals.hpp"
#include "distributed/watchdog.hpp"
#include "inference/model_file.hpp"
#include "sharding/prefetcher.hpp"
#include "training/data_parallel.hpp"
#include "training/recorder.hpp"
#include "training/validator.hpp"
#include "training/warm_start.hpp"

namespace polymath {
namespace {

/// That of the run being resumed, or else of the one that it starts from.
BaseRecord base_of(const TrainingFiles& files) {
  if (const auto identity = identity_of_model(RunFolder{files.run})) return identity->base;
  return files.earlier_run ? ModelFile(*files.earlier_run).identity.base : BaseRecord();
}

/// One rank's part in a run. All ranks take every decision together, from numbers that they have summed.
class Trainer {
 public:
  Trainer(World& world, const Configuration& configuration, const TrainingFiles& files);

  /// Returns whether it stopped early, to be resumed.
  bool run() {
    while (train_epoch() && validate()) save(state_.schedule.last_is_best());
    save(false);
    recorder_.wait();
    return stopping_;
  }

  void start_or_resume(const TrainingFiles& files);
  std::string summary() const;

 private:
  /// Returns whether the epoch's steps are all done.
  bool train_epoch() {
    if (finish() != Finish::kNotYet && finish() != Finish::kMaxSteps) return false;
    const int64_t epoch = state_.schedule.epochs + 1;
    const SampleGroups groups(train_, model_->retrievals());
    const auto steps = groups.steps(settings_.batch, settings_.seed, epoch);
    Prefetcher<MicroBatches> reader(state_.steps_in_epoch, std::ssize(steps), [&](int64_t index) {
      return ranks_.read(*train_.dataset, groups, steps[index], epoch);
    });
    Progress progress(fmt::format("epoch {}", epoch), "steps", std::ssize(steps), state_.steps_in_epoch);
    while (state_.steps_in_epoch < std::ssize(steps)) {
      if (finish() != Finish::kNotYet) return false;
      const StepTotals totals = step(reader);
      progress.update(state_.steps_in_epoch, fmt::format("loss {:.3f}", totals.loss / totals.targets));
      // The last step of a run is not worth a requeue, unless a validation is still to come.
      stopping_ = totals.votes_to_stop > 0 &&
                  (finish() == Finish::kNotYet || state_.steps_in_epoch == std::ssize(steps));
      if (stopping_) return false;
      if (totals.votes_to_save > 0) save(false);
    }
    return true;
  }

  /// Returns whether it got to the end.
  bool validate() {
    recorder_.release_buffers();
    const Optimizer::UsingAverage averaged(optimizer_);
    const auto event = validator_.end_epoch(state_, [&] { return wants_to_stop(); });
    if (event) recorder_.log(*event);
    stopping_ = !event;
    return !stopping_;
  }

  void save(bool is_best) {
    since_saved_.restart();
    recorder_.save(state_, is_best);
  }

  Finish finish() const { return state_.finish(settings_); }
  StepTotals step(Prefetcher<MicroBatches>& reader);
  void skip_step();
  bool wants_to_save() const;
  bool wants_to_stop() const;

  World& world_;
  const Configuration& configuration_;
  const TrainSettings& settings_;
  Stopwatch since_start_;
  std::string device_;
  Pack pack_;
  std::shared_ptr<Model> model_;
  Selection train_;
  Validator validator_;
  Optimizer optimizer_;
  DataParallel ranks_;
  Recorder recorder_;
  TrainingState state_;
  Stopwatch since_saved_;
  double longest_step_ = 0;  ///< in seconds, of this start
  bool stopping_ = false;
};

Trainer::Trainer(World& world, const Configuration& configuration, const TrainingFiles& files)
    : world_(world),
      configuration_(configuration),
      settings_(configuration.train),
      device_(claim_device(world, configuration.device)),
      pack_(files.pack),
      model_(configuration.model.build(pack_.lexicon(), base_of(files))),
      train_(select(model_->writes_lookups() ? pack_.split_with_drills("train") : pack_.split("train"),
                    configuration.data)),
      validator_(world, *model_, configuration, pack_),
      optimizer_(model_->parameters(), settings_),
      ranks_(world, *model_, settings_),
      recorder_(configuration, pack_, *model_, optimizer_),
      state_{.schedule = {.learning_rate = settings_.learning_rate}} {
  train_.samples =
      select_share(*train_.dataset, train_.samples, configuration.data.train_share, settings_.seed);
  // A job of mixed packs or settings would deadlock, or train on nonsense.
  const std::string view = pack_.fingerprint() + configuration.keys.binding_json() +
                           model_->base_record().base_sha256.value_or("");
  if (world.broadcast(view) != view)
    refuse("rank {} has another pack, configuration or base model than rank 0", world.rank());
}

void Trainer::start_or_resume(const TrainingFiles& files) {
  ParameterSet& parameters = model_->parameters();
  if (const auto restored = world_.is_first() ? recorder_.open(files.run) : std::nullopt) {
    state_ = *restored;
    if (files.earlier_run) log::info("{} has begun already, so --from is not read", files.run.string());
  } else if (world_.is_first()) {
    parameters.initialize(settings_.seed);
    model_->pretrain(*train_.dataset, train_.samples, settings_.seed);
    if (files.earlier_run) start_from(*files.earlier_run, configuration_, *model_);
  }
  const char* job = std::getenv("SLURM_JOB_ID");
  recorder_.begin(state_, {.parameters = parameters.count(),
                           .ranks = world_.size(),
                           .device = device_,
                           .collective = std::string(ranks_.collective()),
                           .resumes_after = state_.step,
                           .hosts = world_.hosts(),
                           .pack = absolute(files.pack).string(),
                           .oracle = validator_.oracle(),
                           .from = files.earlier_run && state_.step == 0
                                       ? std::optional(absolute(*files.earlier_run).string())
                                       : std::nullopt,
                           .job_id = job != nullptr ? job : ""});
  state_ = TrainingState::from_json(world_.broadcast(state_.to_json()));
  ranks_.broadcast(optimizer_);

  log::info("{} {} with {} parameters on {} samples",
            state_.step == 0 ? "training" : fmt::format("resuming after step {}:", state_.step),
            configuration_.model_name, parameters.count(), train_.samples.size());
  const int64_t limit = configuration_.model.limits().response_words;
  const auto is_cut = [&](int64_t sample) {
    return train_.dataset->entries()[sample].response_words > limit;
  };
  if (const auto cut = std::ranges::count_if(train_.samples, is_cut); cut > 0)
    log::warn("{} responses are longer than model.response_words = {}, and only their beginning is learned",
              cut, limit);
}

StepTotals Trainer::step(Prefetcher<MicroBatches>& reader) {
  const Stopwatch watch;
  ++state_.steps_in_epoch;
  Watchdog::enter_step(++state_.step);
  const MicroBatches batches = reader.next();
  StepEvent event{
      .step = state_.step, .data_seconds = watch.seconds(), .learning_rate = state_.learning_rate(settings_)};

  StepTotals totals = ranks_.compute_gradient(batches, state_.step);
  totals.votes_to_stop = wants_to_stop() ? 1 : 0;
  totals.votes_to_save = wants_to_save() ? 1 : 0;
  totals = world_.sum_fields(totals);
  event.gradient_norm = optimizer_.gradient_norm(totals.targets);
  if (!std::isfinite(totals.loss) || !std::isfinite(event.gradient_norm)) {
    skip_step();
    return totals;
  }
  state_.skipped_in_a_row = 0;

  const Stopwatch copying;
  recorder_.release_buffers();
  event.checkpoint_seconds = copying.seconds();
  optimizer_.update(state_.step - state_.skipped, event.learning_rate, totals.targets, event.gradient_norm);

  event.loss = totals.loss / totals.targets;
  event.tokens = std::lround(totals.targets);
  event.samples = std::lround(totals.samples);
  event.seconds = watch.seconds();
  longest_step_ = std::max(longest_step_, event.seconds);
  recorder_.log(event);
  return totals;
}

void Trainer::skip_step() {
  optimizer_.discard_gradient();
  log::warn("step {} is skipped: its loss or gradient is not finite", state_.step);
  recorder_.log(SkipEvent{state_.step, ++state_.skipped});
  if (++state_.skipped_in_a_row < settings_.max_skipped) return;
  fail("the loss or gradient was not finite for {} steps in a row, up to step {}; lower train.learning_rate",
       state_.skipped_in_a_row, state_.step);
}

bool Trainer::wants_to_save() const {
  return (settings_.checkpoint_every > 0 && state_.step % settings_.checkpoint_every == 0) ||
         (settings_.checkpoint_minutes > 0 && since_saved_.seconds() > 60 * settings_.checkpoint_minutes);
}

bool Trainer::wants_to_stop() const {
  if (stop_signalled()) return true;
  // Each start makes some progress, or a short limit would requeue the job for ever.
  if (settings_.max_minutes == 0 || longest_step_ == 0) return false;
  constexpr double kSlowDiskBytesASecond = 50e6;
  constexpr double kSecondsToStartAndEnd = 2;
  const auto bytes =
      static_cast<double>(model_->parameters().values().nbytes() * (optimizer_.buffers().size() + 1));
  const double reserve = 2 * longest_step_ + bytes / kSlowDiskBytesASecond + kSecondsToStartAndEnd;
  return since_start_.seconds() + reserve > 60 * settings_.max_minutes;
}

std::string Trainer::summary() const {
  if (stopping_) return fmt::format("saved at step {}: the same command resumes the run", state_.step);
  const int64_t best = state_.schedule.best_epoch;
  return fmt::format("finished at step {}: {}{}", state_.step, describe(finish()),
                     best > 0 ? fmt::format("; the best epoch is {}", best) : "");
}

}  // namespace

ExitStatus train(World& world, const Configuration& configuration, const TrainingFiles& files) {
  Trainer trainer(world, configuration, files);
  trainer.start_or_resume(files);
  world.set_timeout(configuration.train.hang_seconds);
  const Watchdog watchdog(world.rank(), configuration.train.hang_seconds);
  const bool stopped_early = trainer.run();
  log::info("{}", trainer.summary());
  return stopped_early ? kRequeue : kFinished;
}

}  // namespace polymath
