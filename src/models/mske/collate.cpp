#include <algorithm>

#include "models/mske/model.hpp"

namespace polymath::mske {
namespace {

/// One sample's side of equation 15.
class DynamicVocabulary {
 public:
  DynamicVocabulary(const EncodedDialogue& dialogue, const Vocabulary& fixed, bool merges)
      : dialogue_(dialogue), fixed_(fixed), merges_(merges), first_columns_(dialogue.words(), kPad) {}

  /// The column of one more entry that can be copied. Unless routes to one word merge, each has its own.
  int64_t add(Word word) {
    if (word == Entry::kTurnMark) return kBegin;
    int64_t column = target(word);
    if (!merges_ || column == kUnknown) {
      column = fixed_.size() + std::ssize(own_words_);
      own_words_.push_back(word);
    }
    if (first_columns_[word] == kPad) first_columns_[word] = column;
    return column;
  }

  int64_t target(Word word) const {
    return first_columns_[word] != kPad ? first_columns_[word] : fixed_id(word);
  }
  int64_t fixed_id(Word word) const { return fixed_.id(dialogue_.spelling(word)); }
  const std::vector<Word>& own_words() const { return own_words_; }

 private:
  const EncodedDialogue& dialogue_;
  const Vocabulary& fixed_;
  bool merges_;
  std::vector<int64_t> first_columns_;
  std::vector<Word> own_words_;
};

/// `vocabularies` is null for a reference that is not copied.
Entries join(const std::vector<std::vector<Entry>>& lists, const std::vector<Sample>& samples,
             std::vector<DynamicVocabulary>* vocabularies) {
  Entries entries;
  for (const auto& list : lists) entries.longest = std::max(entries.longest, std::ssize(list));
  std::array<std::vector<int64_t>, kFeatures> features;
  std::vector<int64_t> row_keys;
  std::vector<int64_t> columns(lists.size() * entries.longest, kPad);
  for (size_t sample = 0; sample < lists.size(); ++sample) {
    const auto begin = static_cast<int32_t>(row_keys.size());
    for (int64_t position = 0; position < std::ssize(lists[sample]); ++position) {
      const Entry& entry = lists[sample][position];
      for (size_t feature = 0; feature < kFeatures; ++feature)
        features[feature].push_back(entry.features[feature]);
      entries.origins.push_back(entry.origin);
      row_keys.push_back(Dropout::row_key(samples[sample].number, position));
      if (vocabularies != nullptr)
        columns[sample * entries.longest + position] = (*vocabularies)[sample].add(entry.word);
    }
    entries.spans.push_back({begin, static_cast<int32_t>(row_keys.size())});
  }
  for (size_t feature = 0; feature < kFeatures; ++feature) entries.features[feature] = Ids(features[feature]);
  entries.row_keys = Ids(row_keys);
  entries.columns = Ids(columns);
  return entries;
}

void add_targets(MskeBatch& batch, const std::vector<DynamicVocabulary>& vocabularies, int64_t most_words,
                 int64_t fixed_words) {
  std::vector<std::vector<Targets::Target>> responses(batch.samples.size());
  for (size_t sample = 0; sample < responses.size(); ++sample) {
    for (const auto& token : batch.samples[sample].response()) {
      responses[sample].push_back(
          {vocabularies[sample].target(token.word), vocabularies[sample].fixed_id(token.word)});
    }
  }
  batch.gold = Targets(batch.samples, std::move(responses), most_words);
  batch.targets = batch.gold.size();
  batch.unknown_targets = batch.gold.unknown();

  std::vector<int64_t> rows;
  std::vector<int64_t> words;
  for (int64_t row = 0; row < batch.targets; ++row) {
    if (batch.gold.words[row] >= fixed_words) continue;
    rows.push_back(row);
    words.push_back(batch.gold.words[row]);
  }
  batch.in_vocabulary = Subset(rows, batch.targets);
  batch.vocabulary_words = Ids(words);
}

}  // namespace

std::unique_ptr<Batch> MskeDialog::collate(std::vector<Sample> samples, Purpose purpose) const {
  auto batch = std::make_unique<MskeBatch>();
  batch->samples = std::move(samples);
  std::vector<DynamicVocabulary> vocabularies;
  for (const Sample& sample : batch->samples)
    vocabularies.emplace_back(*sample.dialogue, lexicon_.words, recipe_.dynamic_vocabulary);

  for (size_t index = 0; index < readers_.size(); ++index) {
    std::vector<std::vector<Entry>> lists;
    for (const Sample& sample : batch->samples)
      lists.push_back(index == 0 ? dialogue_.list(sample) : sources_[index - 1]->list(sample));
    batch->references.push_back(
        join(lists, batch->samples, readers_[index].duties().copied ? &vocabularies : nullptr));
  }
  for (const DynamicVocabulary& vocabulary : vocabularies) batch->own_words.push_back(vocabulary.own_words());
  if (purpose == Purpose::kScoring)
    add_targets(*batch, vocabularies, recipe_.response_words, lexicon_.words.size());
  return batch;
}

}  // namespace polymath::mske
