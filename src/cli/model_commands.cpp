#include "cli/commands.hpp"
#include "common/signals.hpp"
#include "inference/batch_jobs.hpp"
#include "inference/export.hpp"
#include "lookup/language.hpp"
#include "models/model.hpp"
#include "report/reporter.hpp"
#include "serving/chat.hpp"
#include "sharding/pack.hpp"
#include "training/trainer.hpp"

// The commands that run a model, and so need LibTorch.
namespace polymath {
namespace {

Arguments& add_run_options(Arguments& arguments, RunOptions& options) {
  arguments.required("run", "DIR", options.run, "the run folder, or a model file")
      .optional("beam", "N", options.beam, "the search's width, in place of the configuration's")
      .repeated("set", "KEY=VALUE", options.overrides,
                "changes a search key, a data key, the device or the threads");
  return add_knowledge_options(arguments, options.knowledge);
}

/// The default base knows little but English.
void refuse_other_language(const Path& path) {
  const Pack pack(path);
  if (!pack.lexicon().has_log) return;
  const auto log = pack.split("train");
  std::string prose;
  for (int64_t number = 0; number < std::min<int64_t>(log->dialogues(), 200); ++number) {
    const auto dialogue = log->dialogue(number);
    for (const auto& turn : dialogue->turns)
      (prose += is_spoken(turn.role) ? dialogue->strings[turn.text] : "") += '\n';
  }
  if (!lookup::Language(lookup::read_language("en")).is_language_of(prose)) {
    refuse(
        "{}: its log is not in English, and the default base knows little else. Train with --config weave, "
        "set "
        "model.base to a model of that language, or give --config lm to go on with this one.",
        path.string());
  }
}

constexpr const char* kDataHelp = "a pack, or a JSON Lines file of dialogues";

Arguments& add_data_options(Arguments& arguments, GenerateOptions& options) {
  return add_run_options(arguments, options)
      .optional("split", "test", options.split, "of the pack: train, valid or test")
      .flag("facts", options.with_citations,
            "write each answer's facts, with their files, lines and evidence");
}

}  // namespace

ExitStatus train_command(Arguments& arguments) {
  catch_stop_signals();
  return run_on_ranks([&](World& world) {
    std::optional<Path> config;
    TrainingFiles files;
    std::vector<std::string> overrides;
    arguments.optional("config", "NAME|FILE.toml", config, "the model and its training (default)")
        .required("data", "PACK.h5", files.pack, "the pack")
        .required("run", "DIR", files.run, "the run folder; the same command again resumes it")
        .optional("from", "RUN", files.earlier_run,
                  "start from its weights and, without --config, its settings")
        .repeated("set", "KEY=VALUE", overrides, "changes one key of the configuration")
        .parse();
    if (files.earlier_run && !config) {
      // A run that resumes has the settings itself, and the earlier one may be gone.
      const ModelFile source(RunFolder{files.run}.model_file().value_or(*files.earlier_run));
      return train(world, source.configuration(overrides), files);
    }
    // A run that began under another default resumes as what it is.
    const std::optional<RunIdentity> begun = identity_of_model(RunFolder{files.run});
    const Configuration configuration = Configuration::choose(config, overrides, begun ? begun->model : "");
    if (!config && !begun && configuration.keys.to_toml().find(lm::Config().base) != std::string::npos)
      refuse_other_language(files.pack);
    return train(world, configuration, files);
  });
}

ExitStatus chat_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    RunOptions options;
    add_run_options(arguments, options).parse();
    return chat(world, options);
  });
}

ExitStatus generate_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    GenerateOptions options;
    add_data_options(arguments, options)
        .required("data", "PACK.h5", options.data, kDataHelp)
        .required("out", "FILE.jsonl", options.out.emplace(), "a line for each sample")
        .parse();
    generate(world, options);
    return kFinished;
  });
}

ExitStatus evaluate_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    EvaluateOptions options;
    std::optional<Path> questions;
    bool json = false;
    add_data_options(arguments, options)
        .optional("data", "PACK.h5", options.data, kDataHelp)
        .optional("questions", "FILE.jsonl", questions, "in place of --data: questions with what to expect")
        .optional("baseline", "DIR", options.baseline, "a run to give the aspects and overall score against")
        .optional("vectors", "FILE", options.scoring.vectors, "word2vec text, for Embed-A, G and X")
        .optional("stop-words", "FILE", options.scoring.stop_words, "one a line, for the entity scores")
        .optional("save-answers", "FILE.jsonl", options.out, "also write the answers, as generate does")
        .flag("json", json, "print one JSON object")
        .parse();
    if (options.with_citations && !options.out)
      refuse("--facts needs --save-answers, the file that the facts go to");
    if (options.data.empty() != questions.has_value())
      refuse("evaluate needs one of '--data' and '--questions'");
    if (questions && (options.baseline || options.scoring.vectors || options.scoring.stop_words))
      refuse("--baseline, --vectors and --stop-words need the gold responses of --data");
    const auto print = [&](const auto& result) {
      if (result) fmt::print("{}", json ? result->to_json().text() + "\n" : result->to_text());
    };
    questions ? print(evaluate_questions(world, options, *questions)) : print(evaluate(world, options));
    return kFinished;
  });
}

ExitStatus export_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    ExportOptions options;
    arguments.required("run", "DIR", options.run, "the run folder, or a model file")
        .required("out", "DIR", options.out, "a new folder")
        .optional("data", "PACK.h5", options.data,
                  "a pack or a JSON Lines file, whose prompts go to prompts.jsonl")
        .optional("split", "test", options.split, "of the pack: train, valid or test")
        .repeated("set", "KEY=VALUE", options.overrides, "changes model.base, a data key or the threads");
    add_knowledge_options(arguments, options.knowledge).parse();
    export_run(world, options);
    return kFinished;
  });
}

ExitStatus report_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    report::ReportOptions options{.writes = world.is_first()};
    std::optional<Path> folder, run;
    std::vector<std::string> overrides;
    arguments.positional("DIR", folder, "the folder of a run or of a sweep")
        .optional("run", "DIR", run, "the same, as an option")
        .required("out", "FILE.html", options.out, "the page")
        .optional("data", "PACK.h5", options.data,
                  "a pack or a JSON Lines file to answer; the training's pack by default")
        .optional("split", "valid", options.split,
                  "of the pack; for a sweep, the one that it scored by default")
        .optional("answers", "N", options.answers, "how many samples to show (20)")
        .repeated("set", "KEY=VALUE", overrides,
                  "changes a search key, a data key, the device or the threads")
        .parse();
    if (folder.has_value() == run.has_value()) refuse("report: name one folder, of a run or of a sweep");
    options.folder = folder.value_or(run.value_or(""));
    write_report(options, [&](const Path& path) -> report::TrainedModel {
      const auto loaded =
          std::make_shared<const LoadedRun>(world, RunOptions{.run = path, .overrides = overrides});
      const auto assistant = std::make_shared<std::optional<Assistant>>();
      const auto open = [=](const Path& data, std::string_view split) {
        Selection selection = loaded->open(data, split);
        *assistant = loaded->assistant(selection.dataset->shared_pointer());
        return selection;
      };
      const auto explain = [=](const Sample& sample) {
        if (!*assistant)
          *assistant = loaded->assistant(
              loaded->model().writes_lookups() ? loaded->encoding().shared_pointer() : nullptr);
        return (*assistant)->explain(sample);
      };
      return {.open = open,
              .evaluate = [=, &world](const Selection& data) { return evaluate(world, *loaded, data); },
              .explain = explain};
    });
    return kFinished;
  });
}

}  // namespace polymath
