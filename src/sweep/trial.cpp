#include <regex>
#include <sstream>

#include "common/hash.hpp"
#include "common/installation.hpp"
#include "common/lines.hpp"
#include "common/log.hpp"
#include "common/signals.hpp"
#include "evaluation/scorer.hpp"
#include "sharding/pack.hpp"
#include "sweep/bootstrap.hpp"
#include "sweep/process.hpp"
#include "sweep/runner.hpp"

namespace polymath::sweep {
namespace {

constexpr size_t kLongestReason = 1000;

/// The last error that the command logged, or else how it ended.
std::string reason_for(const Process::Result& result, std::string_view command, const Path& log) {
  if (result.status > Process::kSignalled) {
    return fmt::format("{} was ended by signal {}; see {}", command, result.status - Process::kSignalled,
                       log.string());
  }
  std::string reason = fmt::format("{} exited with {}; see {}", command, result.status, log.string());
  const std::regex error(R"(\d\d:\d\d:\d\d error: (.*))");
  const std::regex next_message(R"(^(\d\d:\d\d:\d\d |-----|rank \d+ got |srun: |slurmstepd))");
  std::istringstream lines(result.errors);
  bool within = false;
  std::smatch parts;
  for (std::string line; std::getline(lines, line);) {
    line.resize(std::min(line.size(), kLongestReason));
    within = within && !std::regex_search(line, next_message);
    if (std::regex_match(line, parts, error)) {
      reason = parts[1];
      within = true;
    } else if (within && reason.size() < kLongestReason) {
      reason += "\n" + line;
    }
  }
  return reason;
}

Pack open_pack(const Trial& trial) {
  Pack pack(trial.pack);
  if (pack.fingerprint() != trial.fingerprint)
    fail("{}: has changed since the trial was planned; run the sweep again", trial.pack.string());
  return pack;
}

DialogueOverlaps count_overlaps(const TrialFolder& folder, const Trial& trial) {
  std::vector<std::string> answers;
  for (LineReader reader(folder.answers()); const auto line = reader.next();) answers.emplace_back(*line);
  const Pack pack = open_pack(trial);
  const auto dataset = pack.split(trial.split);
  const std::vector<int64_t> samples = select_samples(*dataset, trial.data);
  if (answers.size() != samples.size())
    fail("{}: has {} answers for {} samples", folder.answers().string(), answers.size(), samples.size());
  const std::vector<Overlap> each =
      Scorer(*dataset, samples, pack.lexicon()).overlaps(predictions_of(answers));

  DialogueOverlaps overlaps;
  uint64_t hash = 0;
  int32_t last = -1;
  for (size_t index = 0; index < samples.size(); ++index) {
    const int32_t dialogue = dataset->entries()[samples[index]].dialogue;
    if (std::exchange(last, dialogue) != dialogue) overlaps.dialogues.emplace_back();
    overlaps.dialogues.back() += each[index];
    hash = mix(hash, samples[index]);
  }
  overlaps.samples = fmt::format("{:016x}", hash);
  return overlaps;
}

/// Returns false if it was stopped before the end.
bool train_and_score(const TrialFolder& folder, const Trial& trial, int64_t ranks) {
  std::vector<std::string> program = {std::filesystem::read_symlink("/proc/self/exe").string()};
  if (ranks > 1)
    program = {"env", "POLYMATH_BUILT=1",   "bash", (shipped_files() / "launch/run").string(),
               "-n",  std::to_string(ranks)};
  // Returns the command's output, or nothing if it was stopped.
  const auto run = [&](const std::vector<std::string>& command,
                       bool forwards_stop) -> std::optional<std::string> {
    Process process{program, folder.log(), forwards_stop};
    process.words.insert(process.words.end(), command.begin(), command.end());
    process.words.insert(process.words.end(),
                         {"--run", folder.run().string(), "--data", trial.pack.string()});
    const auto result = process.run();
    if (result.status == kFinished) return result.output;
    if (result.status == kRequeue || (result.status > Process::kSignalled && stop_signalled())) return {};
    fail("{}", reason_for(result, command.front(), folder.log()));
  };

  open_pack(trial);
  if (!run({"train", "--config", folder.configuration().string()}, true)) return false;

  std::vector<std::string> evaluate = {"evaluate",  "--json",         "--split",
                                       trial.split, "--save-answers", folder.answers().string()};
  if (!trial.vectors.empty()) evaluate.insert(evaluate.end(), {"--vectors", trial.vectors.string()});
  // Scoring cannot resume, so it stops for a signal only once, or a long one would be requeued for ever.
  const Path yielded = folder.path / "scoring-yielded";
  const auto scores = run(evaluate, !exists(yielded));
  if (!scores) {
    write_file(yielded, "");
    return false;
  }
  count_overlaps(folder, trial).save(folder.overlaps());
  write_file(folder.scores(), *scores);
  return true;
}

}  // namespace

ExitStatus run_trial(const TrialFolder& folder, int64_t ranks) {
  if (exists(folder.scores())) return kFinished;
  const JsonDocument json(read_file(folder.description(), kLargestRecord), folder.description().string());
  const Trial trial = Trial::from_json(json.root());
  write_file(folder.note(), TrialFolder::kStarted);
  try {
    if (train_and_score(folder, trial, ranks)) return kFinished;
  } catch (const std::exception& error) {
    log::error("{}: {}", folder.path.filename().string(), error.what());
    write_file(folder.note(), error.what());
    return kFailed;
  }
  write_file(folder.note(), TrialFolder::kStopped);
  return kRequeue;
}

ExitStatus run_task(const Path& sweep, const std::vector<std::string>& trials) {
  const auto number_in = [](const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::strtol(text, nullptr, 10) : -1;
  };
  const int64_t index = number_in("SLURM_ARRAY_TASK_ID");
  if (index < 0 || index >= std::ssize(trials)) refuse("`sweep task` is for the jobs that a sweep submits");
  return run_trial(Sweep{sweep}.folder_of({.name = trials[index]}), number_in("SLURM_NTASKS"));
}

}  // namespace polymath::sweep
