// polymath-bench: the parts of the benchmarks and parity tests that need a model's insides.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "bench/lm_checks.hpp"
#include "bench/twin_batches.hpp"
#include "cli/arguments.hpp"
#include "common/lines.hpp"
#include "common/stopwatch.hpp"
#include "configuration/configuration.hpp"
#include "decoding/search.hpp"
#include "distributed/world.hpp"
#include "evaluation/questions.hpp"
#include "sharding/pack.hpp"

namespace polymath::bench {
namespace {

/// A new model, and the batches of its first training steps.
struct Setup {
  std::unique_ptr<Configuration> configuration;
  std::shared_ptr<Model> model;
  std::vector<std::vector<Sample>> samples;  ///< of each batch
  std::vector<std::unique_ptr<Batch>> batches;

  Setup(World& world, Arguments& arguments) {
    Path config;
    Path data;
    int64_t steps = 1;
    std::vector<std::string> overrides;
    arguments.required("config", "FILE.toml", config, "the model")
        .required("data", "PACK.h5", data, "the pack")
        .optional("steps", "N", steps, "how many batches")
        .repeated("set", "KEY=VALUE", overrides, "changes one key of the configuration")
        .parse();
    configuration = std::make_unique<Configuration>(config, overrides);
    claim_device(world, configuration->device);
    const Pack pack(data);
    const auto train = pack.split("train");
    model = configuration->model.build(pack.lexicon());
    model->parameters().initialize(configuration->train.seed);
    const auto order =
        shuffle_epoch(select_samples(*train, configuration->data), configuration->train.seed, 1);
    const auto all = cut_into_batches(order, configuration->train.batch);
    for (const auto numbers : all | std::views::take(steps))
      batches.push_back(model->collate_with_targets(samples.emplace_back(train->read(numbers))));
  }
};

/// A line of JSON and then the bytes, which a bare PyTorch can read: a GPU node may have no h5py.
void write_tensor(StagedFile& file, const std::string& name, const Tensor& tensor) {
  const Tensor host = tensor.detach().cpu().contiguous();
  file.append(JsonObject()
                  .add("name", name)
                  .add("type", host.is_floating_point() ? "float32" : "int64")
                  .add("shape", host.sizes().vec())
                  .text() +
              "\n");
  file.append({static_cast<const char*>(host.data_ptr()), host.nbytes()});
}

void export_for_twin(World& world, Arguments& arguments) {
  Path out;
  bool results = false;
  arguments.required("out", "FILE", out, "the weights and batches")
      .flag("results", results, "add log-probabilities and gradients");
  const Setup setup(world, arguments);
  ParameterSet& parameters = setup.model->parameters();
  StagedFile file(out);
  JsonObject settings;
  for (const Setting& setting : setup.configuration->keys.all())
    settings.add_json(setting.key, setting.spelling());
  file.append(settings.text() + "\n");
  for (const Parameter& parameter : parameters.all())
    write_tensor(file, "weights/" + parameter.name(), parameter.value());
  for (size_t step = 0; step < setup.batches.size(); ++step) {
    const Batch& batch = *setup.batches[step];
    for (const auto& [name, tensor] : to_twin_batch(batch, setup.samples[step]))
      write_tensor(file, fmt::format("batches/{}/{}", step, name), tensor);
    if (!results) continue;
    const Tensor log_probabilities = setup.model->log_probabilities(batch, std::nullopt);
    parameters.gradients().zero_();
    parameters.backward(-log_probabilities.mean());
    write_tensor(file, fmt::format("log_probabilities/{}", step), log_probabilities);
    for (const Parameter& parameter : parameters.all()) {
      write_tensor(file, fmt::format("gradients/{}/{}", step, parameter.name()), parameter.gradient());
    }
  }
  file.commit();
}

class TimedDecoder final : public Decoder {
 public:
  TimedDecoder(Decoder& inner, double& seconds) : inner_(inner), seconds_(seconds) {}

  Tensor advance(const std::vector<int64_t>& parents, const std::vector<int64_t>& words) override {
    const Stopwatch watch;
    Tensor next = inner_.advance(parents, words).cpu();
    seconds_ += watch.seconds();
    return next;
  }
  SpecialTokens special_tokens() const override { return inner_.special_tokens(); }
  OutputToken token(int64_t row, int64_t id) const override { return inner_.token(row, id); }
  void finish(int64_t row, std::vector<OutputToken>& tokens) override { inner_.finish(row, tokens); }

 private:
  Decoder& inner_;
  double& seconds_;
};

void time_search(World& world, Arguments& arguments) {
  const Setup setup(world, arguments);
  const at::NoGradGuard no_gradient;
  double in_model = 0;
  double in_all = 0;
  for (const auto& batch : setup.batches) {
    const auto decoder = setup.model->start_decoding(*batch);
    TimedDecoder timed(*decoder, in_model);
    const Stopwatch watch;
    search(timed, std::ssize(batch->contexts), setup.configuration->search());
    in_all += watch.seconds();
  }
  fmt::print("{}\n", JsonObject().add("model_seconds", in_model).add("seconds", in_all).text());
}

/// Reads an answer a line, each a JSON string. Any apology counts as abstaining.
void mark_answers(World& /*world*/, Arguments& arguments) {
  Path file;
  arguments.required("questions", "FILE.jsonl", file, "what was asked").parse();
  const std::vector<Question> questions = read_questions({file});
  Marks marks(file.string());
  LineReader lines = LineReader::of_standard_input();
  for (const Question& question : questions) {
    const JsonDocument line(lines.next().value_or(""), "an answer");
    const std::string& text = line.root().string();
    Answer answer(Context(), is_a_refusal(text) ? std::optional(Abstention::kNotSure) : std::nullopt);
    answer.text = text;
    marks.add(question, answer);
  }
  fmt::print("{}", marks.to_text());
}

ExitStatus dispatch(World& world, const std::vector<std::string>& words) {
  const std::string command = words.empty() ? "" : words.front();
  const std::map<std::string, void (*)(World&, Arguments&)> commands = {
      {"export", export_for_twin}, {"mark", mark_answers},           {"search", time_search},
      {"tokenize", tokenize},      {"differentiate", differentiate}, {"sequences", list_sequences}};
  if (!commands.contains(command))
    refuse("usage: polymath-bench {} OPTIONS", fmt::join(commands | std::views::keys, "|"));
  // NOLINTNEXTLINE(misc-const-correctness): the command changes it, through a pointer to a function
  Arguments arguments(command, "", {words.begin() + 1, words.end()});
  try {
    commands.at(command)(world, arguments);
  } catch (const HelpShown&) {
    return kFinished;
  }
  return kFinished;
}

}  // namespace
}  // namespace polymath::bench

int main(int argc, char** argv) {
  return polymath::run_on_ranks(
      [&](polymath::World& world) { return polymath::bench::dispatch(world, {argv + 1, argv + argc}); });
}
