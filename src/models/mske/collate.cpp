#include <algorithm>

#include "models/mske/model.hpp"

namespace polymath::mske {
namespace {

/// `vocabularies` is null for a reference that is not copied.
Entries join(const std::vector<std::vector<Entry>>& lists, const std::vector<Context>& contexts,
             std::vector<DynamicVocabulary>* vocabularies) {
  Entries entries;
  for (const auto& list : lists) entries.longest = std::max(entries.longest, std::ssize(list));
  std::array<std::vector<int64_t>, kFeatures> features;
  std::vector<int64_t> row_keys;
  std::vector<int64_t> columns(lists.size() * entries.longest, kPad);
  for (size_t sample = 0; sample < lists.size(); ++sample) {
    for (int64_t position = 0; position < std::ssize(lists[sample]); ++position) {
      const Entry& entry = lists[sample][position];
      for (size_t feature = 0; feature < kFeatures; ++feature)
        features[feature].push_back(entry.features[feature]);
      entries.origins.push_back(entry.origin);
      row_keys.push_back(Dropout::row_key(contexts[sample].sample, position));
      if (vocabularies != nullptr)
        columns[sample * entries.longest + position] = (*vocabularies)[sample].add(entry.word);
    }
    append_span(entries.spans, row_keys);
  }
  for (size_t feature = 0; feature < kFeatures; ++feature) entries.features[feature] = Ids(features[feature]);
  entries.row_keys = Ids(row_keys);
  entries.columns = Ids(columns);
  return entries;
}

}  // namespace

int64_t DynamicVocabulary::add(Word word) {
  if (word == Entry::kTurnMark) return kBegin;
  int64_t column = column_of(word, context_.spelling(word));
  if (!merges_ || column == kUnknown) {
    column = fixed_.size() + own_columns();
    own_words_.push_back(word);
  }
  if (first_columns_[word] == kPad) first_columns_[word] = column;
  return column;
}

void MskeDialog::add_targets(Batch& any_batch, std::span<const Response> responses) const {
  auto& batch = dynamic_cast<MskeBatch&>(any_batch);
  batch.gold = make_targets(batch, responses, config_.response_words, [&](int64_t sample, const auto& token) {
    return TargetIds{batch.vocabularies[sample].column_of(token.word, token.text),
                     lexicon_.words.id(token.text)};
  });

  std::vector<int64_t> rows, words;
  for (int64_t row = 0; row < batch.targets; ++row) {
    if (batch.gold.words[row] >= lexicon_.words.size()) continue;
    rows.push_back(row);
    words.push_back(batch.gold.words[row]);
  }
  batch.in_vocabulary = Subset(rows, batch.targets);
  batch.vocabulary_words = Ids(words);
}

std::unique_ptr<Batch> MskeDialog::collate(std::vector<Context> contexts) const {
  auto batch = std::make_unique<MskeBatch>();
  batch->contexts = std::move(contexts);
  for (const Context& context : batch->contexts)
    batch->vocabularies.emplace_back(context, lexicon_.words, config_.dynamic_vocabulary);
  for (size_t index = 0; index < readers_.size(); ++index) {
    std::vector<std::vector<Entry>> lists;
    for (const Context& context : batch->contexts)
      lists.push_back(index == 0 ? dialogue_.list(context) : sources_[index - 1]->list(context));
    batch->references.push_back(
        join(lists, batch->contexts, readers_[index].uses().copied ? &batch->vocabularies : nullptr));
  }
  return batch;
}

}  // namespace polymath::mske
