#include "cli/commands.hpp"
#include "cli/inference.hpp"
#include "evaluation/scorer.hpp"

namespace polymath {

ExitStatus evaluate_command(Arguments& arguments) {
  return run_on_ranks([&](World& world) {
    InferenceOptions options;
    ScoringOptions scoring;
    std::optional<Path> baseline_path;
    std::optional<Path> answers_path;
    bool json = false;
    options.declare(arguments);
    arguments
        .optional("baseline", "DIR", baseline_path, "a run to give the aspects and overall score against")
        .optional("vectors", "FILE", scoring.vectors, "word2vec text, for Embed-A, G and X")
        .optional("stop-words", "FILE", scoring.stop_words, "one a line, for the entity scores")
        .optional("save-answers", "FILE.jsonl", answers_path, "also write the answers, as generate does")
        .flag("json", json, "print one JSON object")
        .parse();
    const LoadedRun run(world, options.run, options.all_overrides());
    const SelectedData data(options, run);
    std::optional<LoadedRun> baseline;
    if (baseline_path) baseline.emplace(world, *baseline_path, options.all_overrides());
    if (baseline && baseline->file.lexicon().tokenizer != run.file.lexicon().tokenizer) {
      refuse("{}: the baseline has another tokenizer than the run", baseline->file.path().string());
    }
    if (answers_path) {
      std::vector<Path> inputs = options.inputs(run);
      inputs.insert(inputs.end(), {baseline ? baseline->file.path() : Path(), scoring.vectors.value_or(""),
                                   scoring.stop_words.value_or("")});
      check_output(world, *answers_path, inputs);
    }
    std::optional<Scorer> scorer;
    if (world.is_first()) scorer.emplace(*data.dataset, data.samples, run.file.lexicon(), scoring);

    const auto pass_of = [&](const LoadedRun& which) {
      return Pass{world, *which.model, *data.dataset, data.samples};
    };
    const auto answers_of = [&](const LoadedRun& which) {
      return pass_of(which).answer(which.file.lexicon(), which.configuration->search);
    };
    const Likelihood likelihood = pass_of(run).measure_likelihood(run.configuration->search.batch);
    const std::vector<std::string> answers = answers_of(run);
    const std::vector<std::string> baseline_answers = baseline ? answers_of(*baseline) : answers;
    if (!scorer) return kFinished;

    Scores scores = scorer->score(tokens_of(answers));
    scores.split = options.data.extension() == ".jsonl" ? options.data.filename().string() : options.split;
    scores.likelihood = likelihood;
    if (baseline_path) {
      scores.relative = RelativeScores::of(scores.paper, scorer->score(tokens_of(baseline_answers)).paper);
      scores.baseline = baseline_path->string();
    }
    if (answers_path) write_lines(*answers_path, answers);
    fmt::print("{}", json ? scores.to_json().text() + "\n" : scores.to_text());
    return kFinished;
  });
}

}  // namespace polymath
