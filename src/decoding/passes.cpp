#include "decoding/passes.hpp"

#include <algorithm>
#include <sstream>

#include "common/progress.hpp"
#include "distributed/watchdog.hpp"
#include "models/model.hpp"
#include "sharding/plan.hpp"
#include "sharding/prefetcher.hpp"

namespace polymath {
namespace {

/// Calls `work(batch)` on each rank in each round. The batch is null on a rank that the last round has none
/// for.
void in_rounds(const Pass& pass, int64_t batch_size, Purpose purpose,
               const std::function<void(const Batch*)>& work) {
  const auto batches = cut_into_batches(pass.samples, batch_size);
  const int64_t ranks = pass.world.size();
  const int64_t rounds = (std::ssize(batches) + ranks - 1) / ranks;
  Prefetcher<std::unique_ptr<Batch>> reader(0, rounds, [&](int64_t round) {
    const int64_t index = round * ranks + pass.world.rank();
    return index < std::ssize(batches) ? pass.model.collate(pass.dataset.read(batches[index]), purpose)
                                       : nullptr;
  });
  Progress progress(purpose == Purpose::kScoring ? "perplexity" : "answers", "samples",
                    std::ssize(pass.samples));
  const at::NoGradGuard no_gradient;
  for (int64_t round = 0; round < rounds; ++round) {
    work(reader.next().get());
    Watchdog::feed();
    std::array<double, 1> stopping = {pass.wants_to_stop() ? 1.0 : 0.0};
    pass.world.sum(stopping);
    if (stopping[0] > 0) throw Interrupted();
    progress.update(std::min((round + 1) * ranks * batch_size, std::ssize(pass.samples)));
  }
}

}  // namespace

Likelihood Pass::measure_likelihood(int64_t batch_size) const {
  Likelihood own;
  in_rounds(*this, batch_size, Purpose::kScoring, [&](const Batch* batch) {
    if (batch == nullptr) return;
    own.loss -= model.log_probabilities(*batch, std::nullopt).sum(at::kDouble).item<double>();
    own.targets += static_cast<double>(batch->targets);
    own.samples += static_cast<double>(batch->samples.size());
    own.unknown_targets += static_cast<double>(batch->unknown_targets);
    own.unreachable_entities += static_cast<double>(batch->unreachable_entities);
  });
  return world.sum_fields(own);
}

std::vector<std::string> Pass::answer(const Lexicon& lexicon, const SearchSettings& settings) const {
  std::vector<std::string> answers;
  in_rounds(*this, settings.batch, Purpose::kAnswering, [&](const Batch* batch) {
    std::string own;
    if (batch != nullptr) {
      const auto found = search(*model.start_decoding(*batch), std::ssize(batch->samples), settings);
      for (size_t index = 0; index < found.size(); ++index)
        own += describe_answer(batch->samples[index], found[index].said, lexicon).text() + "\n";
    }
    for (const std::string& lines : world.gather(own)) {
      std::istringstream stream(lines);
      for (std::string line; world.is_first() && std::getline(stream, line);) answers.push_back(line);
    }
  });
  return answers;
}

std::vector<Said> answer_one(const Model& model, const Sample& sample, const SearchSettings& settings) {
  const at::NoGradGuard no_gradient;
  const auto batch = model.collate({sample}, Purpose::kAnswering);
  return search(*model.start_decoding(*batch), 1, settings).front().said;
}

JsonObject describe_answer(const Sample& sample, const std::vector<Said>& answer, const Lexicon& lexicon) {
  Words tokens;
  Words sources;
  for (const Said& word : answer) {
    tokens.push_back(word.text);
    sources.push_back(word.origin.describe(*sample.dialogue));
  }
  JsonObject json;
  json.add("id", sample.dialogue->id())
      .add("turn", sample.view.turn)
      .add("response", lexicon.join(answer, sample));
  return json.add("tokens", tokens).add("sources", sources);
}

std::vector<Words> tokens_of(const std::vector<std::string>& answers) {
  std::vector<Words> all;
  for (const std::string& line : answers) {
    const JsonDocument json(line, "an answer");
    Words& tokens = all.emplace_back();
    for (const Json& token : json.root().at("tokens").items()) tokens.push_back(token.string());
  }
  return all;
}

}  // namespace polymath
