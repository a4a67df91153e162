#include "inference/batch_jobs.hpp"

#include "common/log.hpp"
#include "inference/passes.hpp"

namespace polymath {

void generate(World& world, const GenerateOptions& options) {
  const LoadedRun run(world, options);
  const Selection data = run.open(options.data, options.split);
  const Path out = options.out.value_or("");
  std::vector<Path> inputs = run.files();
  inputs.push_back(options.data);
  check_output(out, inputs, world.is_first());

  const std::vector<std::string> answers = Pass{world, run.assistant(), data}.answer(options.with_citations);
  if (world.is_first()) write_lines(out, answers);
  log::info("wrote {} answers to {}", answers.size(), out.string());
  if (const auto cut = std::ranges::count(predictions_of(answers), true, &Prediction::truncated); cut > 0)
    log::warn("{} of them reached search.max_words = {}, and are marked as truncated", cut,
              run.assistant().settings().max_words);
}

std::optional<Scores> evaluate(World& world, const EvaluateOptions& options) {
  const LoadedRun run(world, options);
  std::optional<Scores> scores = evaluate(world, run, run.open(options.data, options.split), options);
  if (scores)
    scores->split = options.data.extension() == ".jsonl" ? options.data.filename().string() : options.split;
  return scores;
}

std::optional<Scores> evaluate(World& world, const LoadedRun& run, const Selection& data,
                               const EvaluateOptions& options) {
  std::optional<LoadedRun> baseline;
  if (options.baseline)
    baseline.emplace(world, RunOptions{*options.baseline, options.beam, options.overrides});
  if (baseline && baseline->lexicon().tokenizer != run.lexicon().tokenizer)
    refuse("{}: the baseline has another tokenizer than the run", baseline->model_file().string());
  if (options.out) {
    std::vector<Path> inputs = run.files();
    inputs.insert(inputs.end(),
                  {options.data, baseline ? baseline->model_file() : Path(),
                   options.scoring.vectors.value_or(""), options.scoring.stop_words.value_or("")});
    check_output(*options.out, inputs, world.is_first());
  }
  std::optional<Scorer> scorer;
  if (world.is_first()) scorer.emplace(*data.dataset, data.samples, run.lexicon(), options.scoring);

  const Pass pass{world, run.assistant(), data};
  const Likelihood likelihood = pass.measure_likelihood();
  const std::vector<std::string> answers = pass.answer(options.with_citations);
  const auto baseline_answers =
      baseline ? Pass{world, baseline->assistant(), data}.answer() : std::vector<std::string>();
  if (!scorer) return std::nullopt;

  Scores scores = scorer->score(predictions_of(answers));
  scores.likelihood = likelihood;
  if (options.baseline) {
    scores.relative = RelativeScores::of(scores.paper, scorer->score(predictions_of(baseline_answers)).paper);
    scores.baseline = options.baseline->string();
  }
  if (options.out) write_lines(*options.out, answers);
  return scores;
}

}  // namespace polymath
