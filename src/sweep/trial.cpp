#include "sweep/trial.hpp"

#include <regex>
#include <sstream>

#include "common/hash.hpp"
#include "common/installation.hpp"
#include "common/lines.hpp"
#include "common/log.hpp"
#include "evaluation/scorer.hpp"
#include "sharding/pack.hpp"
#include "sweep/bootstrap.hpp"

namespace polymath::sweep {
namespace fs = std::filesystem;
namespace {

constexpr size_t kLongestReason = 1000;

/// The program's own last word, unless it had no time for one.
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

class Attempt {
 public:
  Attempt(const TrialFolder& folder, int64_t ranks, const StopWish& wants_to_stop)
      : folder_(folder), ranks_(ranks), wants_to_stop_(wants_to_stop) {
    const JsonDocument json(read_file(folder.description(), kLargestRecord), folder.description().string());
    trial_ = Trial::from_json(json.root());
  }

  /// Returns whether it got to the end.
  bool run() const {
    open_pack();
    if (!polymath({"train", "--config", folder_.configuration().string()}, true)) return false;

    std::vector<std::string> evaluate = {"evaluate",   "--json",         "--split",
                                         trial_.split, "--save-answers", folder_.answers().string()};
    if (!trial_.vectors.empty()) evaluate.insert(evaluate.end(), {"--vectors", trial_.vectors.string()});
    // Scoring cannot resume. It yields to a warning once, or a long one would be requeued for ever.
    const Path yielded = folder_.path / "scoring-yielded";
    const auto scores = polymath(evaluate, !exists(yielded));
    if (!scores) {
      write_file(yielded, "");
      return false;
    }
    count_overlaps().save(folder_.overlaps());
    write_file(folder_.scores(), *scores);
    return true;
  }

 private:
  Pack open_pack() const {
    Pack pack(trial_.pack);
    if (pack.fingerprint() != trial_.fingerprint)
      fail("{}: has changed since the trial was planned; run the sweep again", trial_.pack.string());
    return pack;
  }

  /// The command's output, or nothing if it was stopped.
  std::optional<std::string> polymath(const std::vector<std::string>& arguments, bool yields) const {
    Process process{
        {fs::read_symlink("/proc/self/exe").string()}, folder_.log(), yields ? wants_to_stop_ : nullptr};
    if (ranks_ > 1)
      process.words = {"env", "POLYMATH_BUILT=1",    "bash", (shipped_files() / "launch/run").string(),
                       "-n",  std::to_string(ranks_)};
    process.words.insert(process.words.end(), arguments.begin(), arguments.end());
    process.words.insert(process.words.end(),
                         {"--run", folder_.run().string(), "--data", trial_.pack.string()});
    const auto result = process.run();
    if (result.status == kFinished) return result.output;
    if (result.status == kRequeue || (result.status > Process::kSignalled && wants_to_stop_()))
      return std::nullopt;
    fail("{}", reason_for(result, arguments.front(), folder_.log()));
  }

  DialogueOverlaps count_overlaps() const {
    std::vector<std::string> answers;
    for (LineReader reader(folder_.answers()); const auto line = reader.next();) answers.emplace_back(*line);
    const Pack pack = open_pack();
    const auto dataset = pack.split(trial_.split);
    const std::vector<int64_t> samples = select_samples(*dataset, trial_.data);
    if (answers.size() != samples.size())
      fail("{}: has {} answers for {} samples", folder_.answers().string(), answers.size(), samples.size());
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

  const TrialFolder& folder_;
  int64_t ranks_;
  const StopWish& wants_to_stop_;
  Trial trial_;
};

}  // namespace

void prepare(const TrialFolder& folder, const Trial& trial) {
  write_file(folder.description(), trial.to_json() + "\n");
  write_file(folder.configuration(), trial.configuration);
  fs::remove(folder.job());
  fs::remove(folder.note());
}

ExitStatus run_trial(const TrialFolder& folder, int64_t ranks, const StopWish& wants_to_stop) {
  if (exists(folder.scores())) return kFinished;
  const Attempt attempt(folder, ranks, wants_to_stop);
  write_file(folder.note(), TrialFolder::kStarted);
  try {
    if (attempt.run()) return kFinished;
  } catch (const std::exception& error) {
    log::error("{}: {}", folder.path.filename().string(), error.what());
    write_file(folder.note(), error.what());
    return kFailed;
  }
  write_file(folder.note(), TrialFolder::kStopped);
  return kRequeue;
}

ExitStatus run_task(const Path& sweep, const std::vector<std::string>& trials,
                    const StopWish& wants_to_stop) {
  const auto number_in = [](const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::strtol(text, nullptr, 10) : -1;
  };
  const int64_t index = number_in("SLURM_ARRAY_TASK_ID");
  if (index < 0 || index >= std::ssize(trials)) refuse("`sweep task` is for the jobs that a sweep submits");
  return run_trial(Sweep{sweep}.folder_of({.name = trials[index]}), number_in("SLURM_NTASKS"), wants_to_stop);
}

}  // namespace polymath::sweep
