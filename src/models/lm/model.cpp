#include "models/lm/model.hpp"

#include "common/errors.hpp"

namespace polymath::lm {

std::shared_ptr<Model> Config::build(const Lexicon& lexicon, const BaseRecord& recorded) const {
  return std::make_shared<LanguageModel>(*this, lexicon, recorded);
}

void LmBatch::add_prompt(Prompt prompt) {
  prompt_ends.push_back(tree.add(prompt.tokens));
  references.push_back(std::move(prompt.references));
}

void LmBatch::add_target(size_t sample, const Target& target) {
  int64_t node = prompt_ends[sample];
  for (size_t index = 0; index < target.tokens.size(); ++index) {
    if (index > 0) node = tree.add(node, target.tokens[index - 1]);
    if (!target.is_learned[index]) continue;
    predicting.push_back(node);
    target_ids.push_back(target.tokens[index]);
  }
  targets = std::ssize(target_ids);
  unknown_targets += target.rare_words;
  unreachable_entities += target.unshown_values;
}

LanguageModel::LanguageModel(Config config, Lexicon lexicon, const BaseRecord& recorded)
    : config_(std::move(config)),
      lexicon_(std::move(lexicon)),
      base_(config_.base, config_.revision, recorded),
      prompter_(base_, config_, lexicon_),
      grammar_(base_.tokenizer(), base_.chat().footer().front()),
      network_(parameters_, base_, config_) {
  if (const int64_t positions = base_.architecture().positions; config_.prompt_tokens >= positions) {
    refuse("model.prompt_tokens = {} leaves no room for an answer in the {} positions of {}",
           config_.prompt_tokens, positions, config_.base);
  }
  parameters_.allocate();
}

void LanguageModel::pretrain(const Dataset& /*train*/, std::span<const int64_t> /*samples*/,
                             uint64_t /*seed*/) {
  network_.weights().load_trained();
}

// Its tokens. The last sample's prompt has passed through all the others.
double LanguageModel::cost_of(const Dataset& dataset, std::span<const int64_t> group) const {
  const auto [context, response] = std::move(dataset.read(group.last(1), retrievals()).front());
  const Prompt prompt = prompter_.prompt_for(context);
  const size_t answer = prompter_.target_for(response, prompt.references).tokens.size();
  return static_cast<double>(prompt.tokens_before + prompt.tokens.size() + answer);
}

std::unique_ptr<Batch> LanguageModel::collate(std::vector<Context> contexts) const {
  auto batch = std::make_unique<LmBatch>();
  for (const Context& context : contexts) batch->add_prompt(prompter_.prompt_for(context));
  batch->contexts = std::move(contexts);
  return batch;
}

void LanguageModel::add_targets(Batch& batch, std::span<const Response> responses) const {
  auto& own = dynamic_cast<LmBatch&>(batch);
  for (size_t sample = 0; sample < responses.size(); ++sample)
    own.add_target(sample, prompter_.target_for(responses[sample], own.references[sample]));
}

MicroBatches LanguageModel::cut_for_training(std::vector<Sample> samples, int64_t most_samples) const {
  std::ranges::stable_partition(samples, is_second_peer, &Sample::context);
  std::vector<Prompt> prompts;
  std::vector<Target> targets;
  std::vector<size_t> window_ends;
  for (const auto& [context, response] : samples) {
    Prompt prompt = prompter_.prompt_for(context);
    if (prompts.empty() ||
        std::ranges::mismatch(prompts.back().tokens, prompt.tokens).in1 != prompts.back().tokens.end())
      window_ends.emplace_back();
    targets.push_back(prompter_.target_for(response, prompt.references));
    prompts.push_back(std::move(prompt));
    window_ends.back() = prompts.size();
  }
  // A window's samples stay together, or their tokens would be read twice.
  MicroBatches batches;
  LmBatch* batch = nullptr;
  for (size_t sample = 0; const size_t end : window_ends) {
    const Tokens& longest = prompts[end - 1].tokens;
    const int64_t length = std::ssize(longest) + std::ssize(targets[end - 1].tokens);
    if (batch == nullptr || std::ssize(batch->contexts) >= most_samples ||
        batch->tree.size() + length - batch->tree.shared_with(longest) > config_.micro_tokens)
      batch = dynamic_cast<LmBatch*>(batches.emplace_back(std::make_unique<LmBatch>()).get());
    for (; sample < end; ++sample) {
      batch->add_prompt(std::move(prompts[sample]));
      batch->add_target(batch->contexts.size(), targets[sample]);
      batch->contexts.push_back(std::move(samples[sample].context));
    }
  }
  return batches;
}

Tensor LanguageModel::log_probabilities(const Batch& batch, std::optional<uint64_t> /*dropout_key*/) const {
  const auto& own = dynamic_cast<const LmBatch&>(batch);
  if (own.targets == 0)
    return ops::record(ops::empty({0}), {}, {}, [](const Tensor&) { return std::vector<Tensor>(); });
  if (at::GradMode::is_enabled())
    return ops::log_softmax_at(network_.logits(network_.states(own.tree, own.predicting)),
                               Ids(own.target_ids));
  // A batch to be scored has any number of tokens, so it goes a part at a time.
  KeyValueCache cache;
  std::vector<Tensor> parts;
  std::span<const int64_t> ids = own.target_ids;
  for (const Tensor& states : network_.states(own.tree, own.predicting, cache).split(config_.micro_tokens)) {
    parts.push_back(ops::log_softmax_at(network_.logits(states), Ids(ids.first(states.size(0)))));
    ids = ids.subspan(states.size(0));
  }
  return at::cat(parts);
}

Detokenized LanguageModel::detokenize(std::span<const OutputToken> tokens, const Context& /*context*/) const {
  Detokenized whole;
  for (const OutputToken& token : tokens) {
    const int32_t begin = count_of(whole.text += whole.text.empty() ? "" : token.gap);
    whole.bytes.push_back({begin, count_of(whole.text += token.text)});
  }
  return whole;
}

}  // namespace polymath::lm
