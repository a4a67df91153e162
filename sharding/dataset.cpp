#include "sharding/dataset.hpp"

#include "common/errors.hpp"
#include "corpus/shared/index.hpp"
#include "corpus/stream.hpp"
#include "sharding/pack.hpp"
#include "sharding/stored_dataset.hpp"

namespace polymath {
namespace {

class DialoguesInMemory final : public StoredDataset {
 public:
  DialoguesInMemory(const Path& path, TokenizerKind tokenizer, const KnowledgeIndex* shared)
      : StoredDataset(shared != nullptr ? shared->shared_store() : nullptr) {
    const StreamSummary summary =
        encode_file({.paths = {path}}, tokenizer, shared, [&](StoredDialogue& dialogue) {
          for (const SampleEntry& entry : list_samples(dialogue, store(), count_of(all_)))
            entries_.push_back(entry);
          all_.push_back(std::make_shared<const StoredDialogue>(std::move(dialogue)));
        });
    oracle_ = summary.oracle;
  }

  int64_t dialogues() const override { return std::ssize(all_); }

 private:
  std::shared_ptr<const StoredDialogue> stored(int64_t number) const override { return all_[number]; }

  std::vector<std::shared_ptr<const StoredDialogue>> all_;
};

}  // namespace

std::vector<SampleEntry> list_samples(const EncodedDialogue& dialogue, int32_t number) {
  std::vector<SampleEntry> entries;
  int32_t history_words = 0;
  int32_t turn = 0;
  for (const auto& sample : dialogue.samples) {
    while (turn < sample.turn) history_words += dialogue.turns[turn++].tokens.size();
    int32_t passage_words = sample.text.empty() ? 0 : dialogue.texts[sample.text.begin].tokens.size();
    if (!sample.fields.empty()) {
      passage_words += dialogue.fields[sample.fields.end - 1].tokens.end -
                       dialogue.fields[sample.fields.begin].tokens.begin;
    }
    entries.push_back({number, static_cast<int32_t>(entries.size()), history_words,
                       dialogue.turns[turn].tokens.size(), sample.facts.size(), passage_words,
                       sample.cells.size(), static_cast<int32_t>(dialogue.tables.size())});
  }
  return entries;
}

std::vector<Sample> Dataset::read(std::span<const int64_t> numbers) const {
  std::vector<Sample> samples;
  for (const int64_t number : numbers) {
    const SampleEntry& entry = entries_[number];
    const bool as_before = !samples.empty() && entries_[samples.back().number].dialogue == entry.dialogue;
    const auto own = as_before ? samples.back().dialogue : dialogue(entry.dialogue);
    samples.push_back({own, own->samples[entry.index], number});
  }
  return samples;
}

bool is_pack(const Path& path) {
  // That is the first byte of HDF5's signature. A look into a pipe would use up what it saw.
  return path.extension() == ".h5" || (is_regular_file(path) && open_input(path).peek() == 0x89);
}

std::unique_ptr<Dataset> open_dataset(const Path& path, std::string_view split, TokenizerKind tokenizer,
                                      const KnowledgeIndex* shared) {
  if (!is_pack(path)) return std::make_unique<DialoguesInMemory>(path, tokenizer, shared);
  const Pack pack(path);
  if (pack.lexicon().tokenizer != tokenizer) {
    refuse("{}: was packed with the tokenizer '{}', and the run with '{}'", path.string(),
           name_of(pack.lexicon().tokenizer), name_of(tokenizer));
  }
  return pack.split(split);
}

}  // namespace polymath
