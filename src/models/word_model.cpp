#include "models/word_model.hpp"

#include "ops/dropout.hpp"
#include "text/vocabulary.hpp"

namespace polymath {

MicroBatches WordModel::cut_for_training(std::vector<Sample> samples, int64_t most_samples) const {
  MicroBatches batches;
  for (auto first = std::move_iterator(samples.begin()); first.base() != samples.end();) {
    const auto end = first + std::min(most_samples, samples.end() - first.base());
    batches.push_back(collate_with_targets({std::exchange(first, end), end}));
  }
  return batches;
}

RowNames& RowNames::add(std::string_view kind, const Vocabulary& vocabulary) {
  add(kind, kSpecialWords);
  for (const std::string& word : vocabulary.words()) all.push_back(fmt::format("{}:{}", kind, word));
  return *this;
}

RowNames& RowNames::add(std::string_view kind, int64_t count) {
  for (int64_t row = 0; row < count; ++row) all.push_back(fmt::format("{}#{}", kind, row));
  return *this;
}

Targets make_targets(Batch& batch, std::span<const Response> responses, int64_t most_words,
                     const std::function<TargetIds(int64_t, const Response::Token&)>& encode) {
  std::vector<Span> spans;
  std::vector<int64_t> samples, words, inputs, keys;
  for (int64_t sample = 0; sample < std::ssize(batch.contexts); ++sample) {
    const auto& tokens = responses[sample].tokens;
    const int64_t length = std::ssize(tokens) > most_words ? most_words : std::ssize(tokens) + 1;
    TargetIds target{kBegin, kBegin};
    for (int64_t position = 0; position < length; ++position) {
      inputs.push_back(target.next_input);
      target = position < std::ssize(tokens) ? encode(sample, tokens[position]) : TargetIds{kEnd, kEnd};
      words.push_back(target.word);
      samples.push_back(sample);
      keys.push_back(Dropout::row_key(batch.contexts[sample].sample, position));
    }
    append_span(spans, words);
  }
  batch.targets = std::ssize(words);
  batch.unknown_targets = std::ranges::count(words, kUnknown);
  return {spans, Ids(samples), Ids(words), Ids(inputs), Ids(keys), Timeline(spans)};
}

}  // namespace polymath
