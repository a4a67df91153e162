#include "inspection/run_summary.hpp"

#include <algorithm>
#include <optional>

#include "checkpoints/lock.hpp"
#include "checkpoints/store.hpp"
#include "common/errors.hpp"
#include "common/lines.hpp"
#include "common/text.hpp"
#include "sweep/table.hpp"
#include "training/metrics_log.hpp"

namespace polymath::inspection {
namespace {

std::string figure(const Json& event, std::string_view key, std::string_view format) {
  const auto value = event.find(key);
  return value ? fmt::format(fmt::runtime(format), value->real()) : "-";
}

/// What metrics.jsonl says, which may be ahead of every checkpoint.
struct Logged {
  explicit Logged(const Path& run) {
    int64_t number = 0;
    for (const std::string& line : read_events(run)) {
      const JsonDocument json(line, MetricsLog::path_in(run).string(), ++number);
      add(json.root());
    }
  }

  void add(const Json& event) {
    const std::string& kind = event.at("event").string();
    if (const auto own = event.find("step")) step = std::max(step, own->integer());
    if (kind == "start") {
      ++starts;
      start = fmt::format("{} parameters, {} ranks on {}", event.at("parameters").integer(),
                          event.at("ranks").integer(), printable(event.at("device").string()));
    } else if (kind == "step") {
      last_step = fmt::format("; step {} had loss {} and took {} s", step, figure(event, "loss", "{:.3f}"),
                              figure(event, "seconds", "{:.3f}"));
    } else if (kind == "epoch") {
      epochs.push_back({std::to_string(event.at("epoch").integer()), std::to_string(step),
                        figure(event, "valid_perplexity", "{:.3f}"), figure(event, "valid_bleu_4", "{:.2f}"),
                        figure(event, "valid_entity_f1", "{:.2f}"), figure(event, "learning_rate", "{:g}")});
    }
  }

  int64_t starts = 0;
  int64_t step = 0;
  std::string start = "not started";
  std::string last_step;
  sweep::Table epochs = {{"epoch", "step", "valid perplexity", "BLEU-4", "entity F1", "next rate"}};
};

/// The model files, of which a live run may remove one at any moment.
struct Saved {
  explicit Saved(const Path& run) {
    best = add(run, CheckpointStore::best_of(run));
    for (const Path& checkpoint : CheckpointStore::list(run)) {
      if (const auto state = add(run, checkpoint); !newest) newest = state;
    }
  }

  std::optional<TrainingState> add(const Path& run, const Path& file) {
    const std::string name = file.lexically_relative(run).string();
    std::error_code gone;
    const std::string size = fmt::format("{:.1f}", static_cast<double>(file_size(file, gone)) / (1U << 20U));
    try {
      const auto state = TrainingState::from_json(ArchiveReader(file).text("state"));
      files.push_back({name, std::to_string(state.step), std::to_string(state.schedule.epochs), size});
      return state;
    } catch (const InputError&) {
      if (exists(file)) files.push_back({name, "-", "-", size, "damaged, or of a later release"});
      return std::nullopt;
    }
  }

  std::optional<TrainingState> best, newest;
  sweep::Table files = {{"checkpoint", "step", "epochs", "MiB", ""}};
};

std::string state_of(bool is_live, const Logged& logged, const std::optional<TrainingState>& saved,
                     const TrainSettings& settings) {
  if (is_live) return "training";
  if (!saved) return "stopped, with no checkpoint to resume from";
  if (saved->schedule.has_stopped()) return "finished: the perplexity rose twice running";
  if (settings.max_epochs > 0 && saved->schedule.epochs >= settings.max_epochs)
    return "finished: train.max_epochs is reached";
  if (settings.max_steps > 0 && saved->step >= settings.max_steps)
    return "finished: train.max_steps is reached";
  return fmt::format("{}; the same command resumes after step {}",
                     logged.step > saved->step ? "stopped without saving" : "stopped", saved->step);
}

std::string out_of(int64_t done, int64_t limit) {
  return limit > 0 ? fmt::format("{} of at most {}", done, limit) : std::to_string(done);
}

}  // namespace

std::string describe_run(const Path& run, const TrainSettings& settings) {
  // The lock first: a run that ends meanwhile has left its last checkpoint.
  const bool is_live = FolderLock::seems_held(run);
  const Saved saved(run);
  const Logged logged(run);
  const JsonDocument json(read_file(run / "run.json", kLongestLine), (run / "run.json").string());
  const TrainingState last = saved.newest.value_or(TrainingState{});

  std::string text = fmt::format("model: {}, {}\npack: {}\n", printable(json.root().at("model").string()),
                                 logged.start, printable(json.root().at("pack_fingerprint").string()));
  text += fmt::format("state: {}\n", state_of(is_live, logged, saved.newest, settings));
  text += fmt::format("steps: {}{}\n", out_of(std::max(logged.step, last.step), settings.max_steps),
                      logged.last_step);
  text += fmt::format("epochs: {}\n", out_of(std::max(std::ssize(logged.epochs) - 1, last.schedule.epochs),
                                             settings.max_epochs));
  text += fmt::format("starts: {}\n", logged.starts);
  if (last.skipped > 0)
    text += fmt::format("skipped: {} steps whose loss or gradient was not finite\n", last.skipped);
  if (saved.best) {
    text +=
        fmt::format("best epoch: {} by {}, with validation perplexity {:.3f}\n",
                    saved.best->schedule.best_epoch, settings.best_by, saved.best->schedule.last_perplexity);
  } else {
    text += "best epoch: none is saved\n";
  }
  for (const sweep::Table* table : {&logged.epochs, &saved.files}) {
    if (table->size() > 1) text += "\n" + sweep::as_text(*table);
  }
  return text;
}

}  // namespace polymath::inspection
