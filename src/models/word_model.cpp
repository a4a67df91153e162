#include "models/word_model.hpp"

#include "ops/dropout.hpp"
#include "text/vocabulary.hpp"

namespace polymath {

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
