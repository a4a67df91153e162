#include "bench/lm_checks.hpp"

#include <ATen/ops/randn_like.h>

#include <ranges>

#include "common/lines.hpp"
#include "configuration/configuration.hpp"
#include "models/lm/export.hpp"
#include "sharding/pack.hpp"

namespace polymath::bench {
namespace {

constexpr const char* kSetHelp = "changes one key of the configuration";

/// Each leaf's path, with a label of -100 on the tokens that carry no loss.
void add_sequences(const lm::LmBatch& batch, std::vector<std::string>& sequences) {
  lm::TokenTree tree = batch.tree;
  std::set<int64_t> targets;
  for (size_t index = 0; index < batch.predicting.size(); ++index)
    targets.insert(tree.add(batch.predicting[index], batch.target_ids[index]));
  const std::set<int64_t> inner(tree.parents().begin(), tree.parents().end());
  for (int64_t leaf = 0; leaf < tree.size(); ++leaf) {
    if (inner.contains(leaf)) continue;
    std::vector<int64_t> ids, labels;
    for (int64_t node = leaf; node != lm::TokenTree::kRoot; node = tree.parents()[node]) {
      ids.push_back(tree.ids()[node]);
      labels.push_back(targets.contains(node) ? ids.back() : -100);
    }
    std::ranges::reverse(ids);
    std::ranges::reverse(labels);
    sequences.push_back(JsonObject().add("input_ids", ids).add("labels", labels).text());
  }
}

}  // namespace

void tokenize(World& /*world*/, Arguments& arguments) {
  Path tokenizer, texts;
  arguments.positional("TOKENIZER", tokenizer, "a tokenizer.json")
      .positional("TEXTS", texts, "a line each")
      .parse();
  const JsonDocument description(read_file(tokenizer, file_size(tokenizer)), tokenizer.string());
  const Bpe bpe(description.root());
  for (LineReader lines(texts); const auto line = lines.next();) {
    const JsonDocument text(*line, texts.string());
    fmt::print("{}\n", to_json(bpe.encode(text.root().string())));
  }
}

void differentiate(World& world, Arguments& arguments) {
  Path sequences, out;
  std::vector<std::string> overrides;
  arguments.positional("SEQUENCES", sequences, R"(JSON: [{"prompt": [ids], "answer": [ids]}])")
      .required("out", "DIR", out, "gets results.safetensors, gradients.safetensors and the model")
      .repeated("set", "KEY=VALUE", overrides, kSetHelp)
      .parse();
  const Configuration configuration("model.name = 'lm'", "lm", overrides);
  claim_device(world, configuration.device);
  const auto model = std::dynamic_pointer_cast<lm::LanguageModel>(configuration.model.build({}));
  ParameterSet& parameters = model->parameters();
  parameters.initialize(configuration.train.seed);
  model->network().weights().load_trained();
  // LoRA starts with half its factors at zero, which would leave the others without a gradient.
  if (model->config().tuning == "lora") parameters.values().add_(at::randn_like(parameters.values()), 0.01);
  parameters.begin_step();

  lm::LmBatch batch;
  const JsonDocument json(read_file(sequences, kLongestLine), sequences.string());
  for (const Json& sequence : json.root().items()) {
    const auto ids = [&](std::string_view key) {
      lm::Tokens tokens;
      for (const Json& id : sequence.at(key).items()) tokens.push_back(static_cast<int32_t>(id.integer()));
      return tokens;
    };
    batch.prompt_ends.push_back(batch.tree.add(ids("prompt")));
    batch.add_target(batch.prompt_ends.size() - 1, {ids("answer"), std::vector(ids("answer").size(), true)});
  }
  const Tensor log_probabilities = model->log_probabilities(batch, std::nullopt);
  parameters.backward(-log_probabilities.mean());
  const at::NoGradGuard no_gradient;
  lm::KeyValueCache cache;
  const lm::Network& network = model->network();
  lm::write_pretrained(*model, out);
  lm::write_tensors(out / "gradients.safetensors", network.weights().split(parameters.gradients()));
  lm::write_tensors(out / "results.safetensors",
                    {{"log_probabilities", log_probabilities},
                     {"logits", network.logits(network.states(batch.tree, batch.predicting, cache))}});
}

void list_sequences(World& world, Arguments& arguments) {
  Path config, data;
  int64_t steps = 1;
  bool by_turn = false;
  std::vector<std::string> overrides;
  arguments.required("config", "FILE.toml", config, "the model")
      .required("data", "PACK.h5", data, "the pack")
      .optional("steps", "N", steps, "how many")
      .flag("by-turn", by_turn, "a sequence for each answer, with only the knowledge retrieved for it")
      .repeated("set", "KEY=VALUE", overrides, kSetHelp)
      .parse();
  const Configuration configuration(config, overrides);
  claim_device(world, configuration.device);
  const Pack pack(data);
  const Selection train = select(pack.split("train"), configuration.data);
  const auto model = configuration.model.build(pack.lexicon());
  const SampleGroups groups(train, model->retrievals());
  for (const auto& step :
       groups.steps(configuration.train.batch, configuration.train.seed, 1) | std::views::take(steps)) {
    std::vector<std::string> sequences;
    for (const int64_t group : step) {
      for (const auto samples : cut_into_batches(groups[group], by_turn ? 1 : kStretch)) {
        const auto batch = model->collate_with_targets(
            train.dataset->read(samples, by_turn ? Retrievals::kLast : Retrievals::kEarlierToo));
        add_sequences(dynamic_cast<const lm::LmBatch&>(*batch), sequences);
      }
    }
    fmt::print("{}\n", json_array(sequences));
  }
}

}  // namespace polymath::bench
