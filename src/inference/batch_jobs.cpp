#include "inference/batch_jobs.hpp"

#include <ranges>

#include "common/lines.hpp"
#include "common/log.hpp"
#include "inference/passes.hpp"
#include "models/model.hpp"
#include "samples/conversation.hpp"
#include "sharding/pack.hpp"

namespace polymath {

namespace {

bool is_answers_file(const Path& path) {
  try {
    LineReader lines(path);
    while (const auto line = lines.next()) {
      const JsonDocument json(*line, path.string());
      if (!json.root().find("response") || !json.root().find("tokens") || !json.root().find("sources"))
        return false;
    }
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void check_answers_file(const World& world, const Path& out, const LoadedRun& run, std::vector<Path> inputs) {
  std::ranges::move(run.files(), std::back_inserter(inputs));
  for (const Path& input : inputs) refuse_to_replace(input, out);
  if (!world.is_first()) return;
  refuse_to_lose(out, "a file of answers", is_answers_file);
  StagedFile(out).flush();
}

}  // namespace

void generate(World& world, const GenerateOptions& options) {
  const LoadedRun run(world, options);
  const Selection data = run.open(options.data, options.split, LoadedRun::LastQuestion::kAnswer);
  const Path out = options.out.value_or("");
  check_answers_file(world, out, run, {options.data});

  const Assistant assistant = run.assistant(data.dataset->shared_pointer());
  const std::vector<std::string> answers = Pass{world, assistant, data}.answer(options.with_citations);
  if (world.is_first()) write_lines(out, answers);
  log::info("wrote {} answers to {}", answers.size(), out.string());
  if (const auto cut = std::ranges::count(predictions_of(answers), true, &Prediction::truncated); cut > 0)
    log::warn("{} of them reached search.max_words = {}, and are marked as truncated", cut,
              assistant.settings().max_words);
}

std::optional<Scores> evaluate(World& world, const EvaluateOptions& options) {
  const LoadedRun run(world, options);
  std::optional<Scores> scores = evaluate(world, run, run.open(options.data, options.split), options);
  if (scores) scores->split = is_pack(options.data) ? options.split : options.data.filename().string();
  return scores;
}

std::optional<Marks> evaluate_questions(World& world, const EvaluateOptions& options, const Path& file) {
  const std::vector<Question> questions = read_questions({file, options.knowledge.encoding});
  const LoadedRun run(world, options);
  if (!world.is_first()) return std::nullopt;
  if (options.out) check_answers_file(world, *options.out, run, {file});
  const Encoding encoding = run.encoding();
  Tokenizer tokenizer(encoding.tokenizer);
  const auto context_for = [&](const Dialogue& dialogue) {
    Conversation conversation(encoding, tokenizer);
    conversation.id = dialogue.id;
    conversation.add(dialogue.knowledge);
    for (const Turn& turn : dialogue.turns) conversation.add(turn);
    return conversation.context(run.model().retrievals());
  };

  // As chat would answer, but the papers' models are scored as they were published.
  const bool is_published =
      run.identity().model == mske::Config::kName || run.identity().model == kokhan::Config::kName;
  const Assistant assistant = run.assistant(
      encoding.shared_pointer(), is_published ? LoadedRun::Audience::kScores : LoadedRun::Audience::kPeople);
  Marks marks(file.string());
  std::vector<std::string> lines;
  while (lines.size() < questions.size()) {
    std::vector<Context> contexts;
    for (const Question& question :
         std::span(questions).subspan(lines.size()) | std::views::take(assistant.settings().batch))
      contexts.push_back(context_for(question.dialogue));
    for (const Answer& answer : assistant.answer(std::move(contexts))) {
      marks.add(questions[lines.size()], answer);
      lines.push_back(answer.to_json(options.with_citations).text());
    }
  }
  if (options.out) write_lines(*options.out, lines);
  return marks;
}

std::optional<Scores> evaluate(World& world, const LoadedRun& run, const Selection& data,
                               const EvaluateOptions& options) {
  std::optional<LoadedRun> baseline;
  if (options.baseline)
    baseline.emplace(world, RunOptions{*options.baseline, options.beam, options.overrides});
  if (baseline && baseline->lexicon().tokenizer != run.lexicon().tokenizer)
    refuse("{}: the baseline has another tokenizer than the run", baseline->model_file().string());
  if (options.out) {
    check_answers_file(world, *options.out, run,
                       {options.data, baseline ? baseline->model_file() : Path(),
                        options.scoring.vectors.value_or(""), options.scoring.stop_words.value_or("")});
  }
  std::optional<Scorer> scorer;
  if (world.is_first()) scorer.emplace(*data.dataset, data.samples, run.lexicon(), options.scoring);

  const Assistant assistant = run.assistant(data.dataset->shared_pointer());
  const Pass pass{world, assistant, data};
  const Likelihood likelihood = pass.measure_likelihood();
  const std::vector<std::string> answers = pass.answer(options.with_citations);
  const auto baseline_answers =
      baseline ? Pass{world, baseline->assistant(data.dataset->shared_pointer()), data}.answer()
               : std::vector<std::string>();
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
