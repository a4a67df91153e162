#include <algorithm>

#include "checkpoints/lock.hpp"
#include "checkpoints/store.hpp"
#include "cli/commands.hpp"
#include "cli/configuration.hpp"
#include "cli/explain.hpp"
#include "common/log.hpp"
#include "common/text.hpp"
#include "evaluation/scorer.hpp"
#include "report/pages.hpp"
#include "sharding/pack.hpp"
#include "training/state.hpp"

namespace polymath {
namespace {
namespace fs = std::filesystem;

constexpr int64_t kMostAnswers = 1000;
constexpr size_t kMostVariantsAnswering = 8;

struct ReportOptions {
  Path folder;
  std::optional<Path> data;
  std::string split;
  int64_t answers = 20;
  std::vector<std::string> overrides;
  Path out;
};

bool has_model(const Path& run) {
  return exists(CheckpointStore::best_of(run)) || !CheckpointStore::list(run).empty();
}

class Reporter {
 public:
  Reporter(World& world, const ReportOptions& options) : world_(world), options_(options) {}

  std::string page_of_run() {
    const Path& folder = options_.folder;
    const report::RunRecord record(folder);
    const auto data = choose_data(record.pack, record.fingerprint, "valid");
    if (!has_model(folder)) {
      note("There are no answers, since the folder holds no model yet.");
    } else if (data) {
      const LoadedRun run(world_, folder, options_.overrides);
      const SelectedData selected(*data, run);
      choose_examples(selected);
      score(run, selected, *data);
      for (auto& [sample, answers] : findings_.examples) answers.push_back(explain(run, sample));
    }
    return report::page_of(record, state_of(record), findings_);
  }

  std::string page_of_sweep() {
    const auto sweep = sweep::Sweep::load(options_.folder);
    const sweep::Trial& any = sweep.trials.front();
    if (const auto data = choose_data(any.pack, any.fingerprint, any.split)) {
      for (const sweep::Trial& trial : answering_trials(sweep))
        add_answers(sweep.folder_of(trial).run(), trial, *data);
    }
    return report::page_of(sweep, findings_);
  }

 private:
  void note(std::string text) {
    log::info("{}", text);
    findings_.notes.push_back(std::move(text));
  }

  /// What --data names, or else the pack of the training if it is still as it was.
  std::optional<InferenceOptions> choose_data(const Path& pack, std::string_view fingerprint,
                                              const std::string& split) {
    refuse_to_replace(pack, options_.out);
    if (!options_.data) {
      if (const std::string lack = what_is_wrong_with(pack, fingerprint); !lack.empty()) {
        note(fmt::format("There are no answers, since {}. Name a pack with --data.", lack));
        return std::nullopt;
      }
    }
    InferenceOptions data{.data = options_.data.value_or(pack),
                          .split = options_.split.empty() ? split : options_.split};
    const std::string name = data.data.filename().string();
    findings_.data = is_pack(data.data) ? fmt::format("the {} split of {}", data.split, name) : name;
    return data;
  }

  static std::string what_is_wrong_with(const Path& pack, std::string_view fingerprint) {
    if (pack.empty()) return "the folder does not record where its pack is";
    const std::string name = pack.filename().string();
    std::error_code unreachable;
    if (!is_regular_file(pack, unreachable))
      return fmt::format("the pack {} is no longer where it was", name);
    try {
      return Pack(pack).fingerprint() == fingerprint ? "" : fmt::format("the pack {} has changed", name);
    } catch (const InputError& error) {
      return fmt::format("the pack cannot be read ({})", error.what());
    }
  }

  void choose_examples(const SelectedData& selected) {
    findings_.oracle = selected.dataset->oracle();
    findings_.samples = std::ssize(selected.samples);
    const int64_t count = std::min(options_.answers, findings_.samples);
    std::vector<int64_t> numbers(count);
    for (int64_t index = 0; index < count; ++index)
      numbers[index] = selected.samples[(2 * index + 1) * findings_.samples / (2 * count)];
    for (Sample& sample : selected.dataset->read(numbers)) findings_.examples.push_back({std::move(sample)});
  }

  void score(const LoadedRun& run, const SelectedData& selected, const InferenceOptions& data) {
    const Pass pass{world_, *run.model, *selected.dataset, selected.samples};
    const Likelihood likelihood = pass.measure_likelihood(run.configuration->search.batch);
    const std::vector<std::string> answers = pass.answer(run.file.lexicon(), run.configuration->search);
    if (!world_.is_first()) return;
    Scores& scores = findings_.scores.emplace(
        Scorer(*selected.dataset, selected.samples, run.file.lexicon()).score(tokens_of(answers)));
    scores.split = is_pack(data.data) ? data.split : findings_.data;
    scores.likelihood = likelihood;
  }

  /// Of each variant, the first seed that is done; the baseline leads.
  std::vector<sweep::Trial> answering_trials(const sweep::Sweep& sweep) {
    std::vector<sweep::Trial> trials;
    for (const sweep::Trial& trial : sweep.trials) {
      const sweep::TrialFolder folder = sweep.folder_of(trial);
      const bool is_new = trials.empty() || trials.back().variant != trial.variant;
      if (is_new && trial.objection.empty() && exists(folder.scores()) && has_model(folder.run()))
        trials.push_back(trial);
    }
    std::ranges::stable_partition(trials,
                                  [&](const sweep::Trial& trial) { return trial.variant == sweep.baseline; });
    if (trials.empty()) note("There are no answers, since no trial is done and has its model.");
    if (trials.size() > kMostVariantsAnswering) {
      note(fmt::format(
          "Only the first {} variants answer here. For another, report on its trial's run folder.",
          kMostVariantsAnswering));
      trials.resize(kMostVariantsAnswering);
    }
    return trials;
  }

  void add_answers(const Path& folder, const sweep::Trial& trial, const InferenceOptions& data) {
    const std::string author = fmt::format("{}, seed {}", trial.variant, trial.seed);
    std::optional<LoadedRun> run;
    try {
      run.emplace(world_, folder, options_.overrides);
    } catch (const InputError& error) {
      if (std::string_view(error.what()).starts_with("--set")) throw;
      note(fmt::format("{} gives no answers: {}", author, error.what()));
      return;
    }
    if (findings_.samples == 0) choose_examples(SelectedData(data, *run));
    for (auto& [sample, answers] : findings_.examples)
      answers.emplace_back(explain(*run, sample)).author = author;
  }

  /// Empty where the folder no longer tells.
  static std::string_view state_of(const report::RunRecord& record) {
    if (FolderLock::seems_held(record.folder)) return "training";
    const Path file = record.folder / "config.toml";
    if (!exists(file)) return {};
    const TrainSettings limits = read_configuration(file, {})->train;
    for (const Path& checkpoint : CheckpointStore::list(record.folder)) {
      try {
        const auto state = TrainingState::from_json(ArchiveReader(checkpoint).text("state"));
        const auto is_at = [](int64_t count, int64_t limit) { return limit > 0 && count >= limit; };
        const bool finished = state.schedule.has_stopped() ||
                              is_at(state.schedule.epochs, limits.max_epochs) ||
                              is_at(state.step, limits.max_steps);
        return finished ? "finished" : "unfinished";
      } catch (const InputError& error) {
        log::warn("{}", error.what());
      }
    }
    return record.best ? "" : "unfinished";
  }

  World& world_;
  const ReportOptions& options_;
  report::Findings findings_;
};

ReportOptions parse(Arguments& arguments) {
  ReportOptions options;
  std::optional<Path> folder, run;
  arguments.positional("DIR", folder, "the folder of a run or of a sweep")
      .optional("run", "DIR", run, "the same, as an option")
      .required("out", "FILE.html", options.out, "the page")
      .optional("data", "PACK.h5", options.data,
                "a pack or a JSON Lines file to answer; the training's pack by default")
      .optional("split", "valid", options.split,
                "of the pack; for a sweep, the one that it scored by default")
      .optional("answers", "N", options.answers, "how many samples to show (20)")
      .repeated("set", "KEY=VALUE", options.overrides,
                "changes a search key, a data key, the device or the threads")
      .parse();
  if (folder.has_value() == run.has_value()) refuse("report: name one folder, of a run or of a sweep");
  options.folder = folder.value_or(run.value_or(""));
  if (options.answers < 0 || options.answers > kMostAnswers)
    refuse("--answers must be from 0 to {}", kMostAnswers);
  if (!options.split.empty() && std::ranges::count(kSplits, options.split) == 0)
    refuse("--split must be train, valid or test, not {}", quote(options.split));
  if (options.data && !exists(*options.data)) open_input(*options.data);
  return options;
}

/// All that the page may be made from. An earlier page is not among them.
std::vector<Path> inputs_of(const ReportOptions& options) {
  std::vector<Path> inputs = {options.data.value_or("")};
  for (const auto& entry :
       fs::recursive_directory_iterator(options.folder, fs::directory_options::skip_permission_denied)) {
    if (entry.path().extension() != ".html") inputs.push_back(entry.path());
  }
  return inputs;
}

}  // namespace

ExitStatus report_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    const ReportOptions options = parse(arguments);
    const Path& folder = options.folder;
    const bool is_sweep = exists(sweep::Sweep::record_in(folder));
    if (!is_sweep && !exists(folder / "run.json") && !exists(folder / "metrics.jsonl") && !has_model(folder))
      refuse("{}: is not the folder of a run or of a sweep", folder.string());
    check_output(world, options.out, inputs_of(options));

    Reporter reporter(world, options);
    const std::string page = is_sweep ? reporter.page_of_sweep() : reporter.page_of_run();
    if (world.is_first()) write_file(options.out, page);
    log::info("wrote {}", options.out.string());
    return kFinished;
  });
}

}  // namespace polymath
