#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "report/inspect.hpp"
#include "report/run_record.hpp"
#include "sweep/table.hpp"

namespace polymath::report {
namespace {

sweep::Table epochs_of(const RunRecord& record) {
  const auto score = [](std::optional<double> value) { return value ? fmt::format("{:.2f}", *value) : "-"; };
  sweep::Table table = {{"epoch", "step", "valid perplexity", "BLEU-4", "entity F1", "next rate"}};
  for (const EpochEvent& event : record.epochs) {
    table.push_back({std::to_string(event.epoch), std::to_string(event.step),
                     fmt::format("{:.3f}", event.valid_perplexity), score(event.valid_bleu_4),
                     score(event.valid_entity_f1), fmt::format("{:g}", event.learning_rate)});
  }
  return table;
}

sweep::Table files_of(const RunStatus& status, const Path& run) {
  sweep::Table table = {{"checkpoint", "step", "epochs", "MiB", ""}};
  for (const auto& [path, bytes, state] : status.files) {
    table.push_back({path.lexically_relative(run).string(), state ? std::to_string(state->step) : "-",
                     state ? std::to_string(state->schedule.epochs) : "-",
                     fmt::format("{:.1f}", static_cast<double>(bytes) / (1U << 20U)),
                     state ? "" : "damaged, or of a later release"});
  }
  return table;
}

std::string state_of(const RunStatus& status, int64_t logged_steps) {
  if (status.is_training) return "training";
  if (!status.newest) return "stopped, with no checkpoint to resume from";
  if (status.finish != Finish::kNotYet) return fmt::format("finished: {}", describe(status.finish));
  return fmt::format("{}; the same command resumes after step {}",
                     logged_steps > status.newest->step ? "stopped without saving" : "stopped",
                     status.newest->step);
}

std::string out_of(int64_t done, int64_t limit) {
  return limit > 0 ? fmt::format("{} of at most {}", done, limit) : std::to_string(done);
}

}  // namespace

std::string describe_run(const Path& run) {
  if (!exists(RunFolder{run}.identity_file()))
    refuse("{}: holds no run. Pack a corpus to inspect it; `polymath sweep status` shows a sweep.",
           run.string());
  const RunStatus status({run});
  const RunRecord record({run});
  const TrainSettings settings = status.settings.value_or(TrainSettings{.max_epochs = 0});
  const TrainingState saved = status.newest.value_or(TrainingState{});
  const StartEvent& start = record.start;

  std::string text =
      fmt::format("model: {}, {}\npack: {}\nstate: {}\n", printable(record.identity.model),
                  record.starts == 0 ? "not started"
                                     : fmt::format("{} parameters, {} ranks on {}", start.parameters,
                                                   start.ranks, printable(start.device)),
                  printable(record.identity.pack_fingerprint), state_of(status, record.steps));
  if (const auto& [base, revision, sha256] = record.identity.base; base) {
    text += printable(fmt::format("base: {}{}, SHA-256 {}", *base, revision ? " at " + *revision : "",
                                  sha256.value_or(""))) +
            "\n";
  }
  text += fmt::format("steps: {}", out_of(std::max(record.steps, saved.step), settings.max_steps));
  if (const auto& last = record.last_step)
    text += fmt::format("; step {} had loss {:.3f} and took {:.3f} s", last->step, last->loss, last->seconds);
  text += fmt::format("\nepochs: {}\nstarts: {}\n",
                      out_of(std::max(std::ssize(record.epochs), saved.schedule.epochs), settings.max_epochs),
                      record.starts);
  if (saved.skipped > 0)
    text += fmt::format("skipped: {} steps whose loss or gradient was not finite\n", saved.skipped);
  text += status.best ? fmt::format("best epoch: {} by {}, with validation perplexity {:.3f}\n",
                                    status.best->schedule.best_epoch, settings.best_by,
                                    status.best->schedule.last_perplexity)
                      : "best epoch: none is saved\n";
  for (const sweep::Table& table : {epochs_of(record), files_of(status, run)}) {
    if (table.size() > 1) text += "\n" + sweep::as_text(table);
  }
  return text;
}

}  // namespace polymath::report
