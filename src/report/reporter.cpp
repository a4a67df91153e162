#include "report/reporter.hpp"

#include "common/log.hpp"
#include "common/text.hpp"
#include "report/pages.hpp"
#include "sharding/pack.hpp"

namespace polymath::report {
namespace {
namespace fs = std::filesystem;

constexpr int64_t kMostAnswers = 1000;
constexpr size_t kMostVariantsAnswering = 8;

struct DataSource {
  Path path;
  std::string split;
};

class Reporter {
 public:
  Reporter(const ReportOptions& options, const ModelLoader& load) : options_(options), load_(load) {}

  std::string page_of_run() {
    const RunRecord record({options_.folder});
    const auto data = choose_data(record.start.pack, record.identity.pack_fingerprint, "valid");
    if (!record.folder.model_file()) {
      note("There are no answers, since the folder holds no model yet.");
    } else if (data) {
      const TrainedModel model = load_(options_.folder);
      const Selection selected = model.open(data->path, data->split);
      choose_examples(selected);
      findings_.scores = model.evaluate(selected);
      if (findings_.scores) findings_.scores->split = is_pack(data->path) ? data->split : findings_.data;
      for (auto& [sample, answers] : findings_.examples) answers.push_back({model.explain(sample)});
    }
    return page_of(record, findings_);
  }

  std::string page_of_sweep() {
    const auto sweep = sweep::Sweep::load(options_.folder);
    const sweep::Trial& any = sweep.trials.front();
    if (const auto data = choose_data(any.pack, any.fingerprint, any.split)) {
      for (const sweep::Trial& trial : answering_trials(sweep))
        add_answers(sweep.folder_of(trial).run(), trial, *data);
    }
    return page_of(sweep, findings_);
  }

 private:
  void note(std::string text) {
    log::info("{}", text);
    findings_.notes.push_back(std::move(text));
  }

  /// What --data names, or else the pack of the training if it is still as it was.
  std::optional<DataSource> choose_data(const Path& pack, std::string_view fingerprint,
                                        const std::string& split) {
    refuse_to_replace(pack, options_.out);
    if (!options_.data) {
      if (const std::string problem = pack_problem(pack, fingerprint); !problem.empty()) {
        note(fmt::format("There are no answers, since {}. Name a pack with --data.", problem));
        return std::nullopt;
      }
    }
    DataSource data{options_.data.value_or(pack), options_.split.empty() ? split : options_.split};
    const std::string name = data.path.filename().string();
    findings_.data = is_pack(data.path) ? fmt::format("the {} split of {}", data.split, name) : name;
    return data;
  }

  static std::string pack_problem(const Path& pack, std::string_view fingerprint) {
    if (pack.empty()) return "the folder does not record where its pack is";
    const std::string name = pack.filename().string();
    std::error_code unreachable;
    if (!is_regular_file(pack, unreachable))
      return fmt::format("the pack {} is no longer where it was", name);
    try {
      const Pack opened(pack);
      if (opened.fingerprint() != fingerprint) return fmt::format("the pack {} has changed", name);
      return opened.lexicon().has_log ? "" : fmt::format("the pack {} has no chat log", name);
    } catch (const InputError& error) {
      return fmt::format("the pack cannot be read ({})", error.what());
    }
  }

  void choose_examples(const Selection& selected) {
    findings_.oracle = selected.dataset->oracle();
    findings_.samples = std::ssize(selected.samples);
    const int64_t count = std::min(options_.answers, findings_.samples);
    std::vector<int64_t> numbers(count);
    for (int64_t index = 0; index < count; ++index)
      numbers[index] = selected.samples[(2 * index + 1) * findings_.samples / (2 * count)];
    for (Sample& sample : selected.dataset->read(numbers, Retrievals::kEarlierToo))
      findings_.examples.push_back({std::move(sample)});
  }

  /// The first finished seed of each variant, with the baseline first.
  std::vector<sweep::Trial> answering_trials(const sweep::Sweep& sweep) {
    std::vector<sweep::Trial> trials;
    for (const sweep::Trial& trial : sweep.trials) {
      const bool is_new = trials.empty() || trials.back().variant != trial.variant;
      if (is_new && sweep.is_done(trial) && RunFolder{sweep.folder_of(trial).run()}.model_file())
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

  void add_answers(const Path& folder, const sweep::Trial& trial, const DataSource& data) {
    const std::string author = trial.label();
    TrainedModel model;
    try {
      model = load_(folder);
    } catch (const InputError& error) {
      if (std::string_view(error.what()).starts_with("--set")) throw;
      note(fmt::format("{} gives no answers: {}", author, error.what()));
      return;
    }
    if (findings_.samples == 0) choose_examples(model.open(data.path, data.split));
    for (auto& [sample, answers] : findings_.examples) answers.push_back({model.explain(sample), author});
  }

  const ReportOptions& options_;
  const ModelLoader& load_;
  Findings findings_;
};

void check(const ReportOptions& options) {
  if (options.answers < 0 || options.answers > kMostAnswers)
    refuse("--answers must be from 0 to {}", kMostAnswers);
  if (!options.split.empty() && std::ranges::count(kSplits, options.split) == 0)
    refuse("--split must be train, valid or test, not {}", quote(options.split));
  if (options.data && !exists(*options.data)) open_input(*options.data);
}

/// The files that the page must not overwrite. An earlier page may be replaced.
std::vector<Path> inputs_of(const ReportOptions& options) {
  std::vector<Path> inputs = {options.data.value_or("")};
  for (const auto& entry :
       fs::recursive_directory_iterator(options.folder, fs::directory_options::skip_permission_denied)) {
    if (entry.path().extension() != ".html") inputs.push_back(entry.path());
  }
  return inputs;
}

}  // namespace

void write_report(const ReportOptions& options, const ModelLoader& load) {
  check(options);
  const RunFolder run{options.folder};
  const bool is_sweep = exists(sweep::Sweep::record_in(options.folder));
  if (!is_sweep && !exists(run.identity_file()) && !exists(run.events_file()) && !run.model_file())
    refuse("{}: is not the folder of a run or of a sweep", options.folder.string());
  for (const Path& input : inputs_of(options)) refuse_to_replace(input, options.out);
  if (options.writes) {
    refuse_to_lose(options.out, "a report", is_report);
    StagedFile(options.out).flush();
  }
  Reporter reporter(options, load);
  const std::string page = is_sweep ? reporter.page_of_sweep() : reporter.page_of_run();
  if (options.writes) write_file(options.out, page);
  log::info("wrote {}", options.out.string());
}

}  // namespace polymath::report
