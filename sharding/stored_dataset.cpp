#include "sharding/stored_dataset.hpp"

namespace polymath {

std::vector<SampleEntry> list_samples(const StoredDialogue& dialogue, const KnowledgeStore* store,
                                      int32_t number) {
  std::vector<SampleEntry> entries = list_samples(dialogue.own, number);
  if (store == nullptr) return entries;
  for (SampleEntry& entry : entries) {
    const Picks::Sample& picked = dialogue.picks.samples[entry.index];
    entry.facts += picked.facts.size();
    for (const auto& run : slice(dialogue.picks.runs, picked.runs)) entry.cells += run.cells.size();
    if (picked.text != Picks::kNone) entry.passage_words += store->texts[picked.text].tokens.size();
    if (picked.infobox == Picks::kNone) continue;
    for (const auto& field : slice(store->fields, store->infoboxes[picked.infobox].fields))
      entry.passage_words += field.tokens.size();
  }
  return entries;
}

std::shared_ptr<const EncodedDialogue> StoredDataset::dialogue(int64_t number) const {
  const auto whole = stored(number);
  if (!store_) return {whole, &whole->own};
  return std::make_shared<const EncodedDialogue>(
      fill_in(whole->own, whole->picks, *store_, {0, count_of(whole->own.samples)}));
}

std::vector<Sample> StoredDataset::read(std::span<const int64_t> numbers) const {
  if (!store_) return Dataset::read(numbers);
  std::vector<Sample> samples;
  std::shared_ptr<const StoredDialogue> whole;
  for (const int64_t number : numbers) {
    const SampleEntry& entry = entries_[number];
    if (samples.empty() || entries_[samples.back().number].dialogue != entry.dialogue)
      whole = stored(entry.dialogue);
    const auto filled = std::make_shared<const EncodedDialogue>(
        fill_in(whole->own, whole->picks, *store_, {entry.index, entry.index + 1}));
    samples.push_back({filled, filled->samples.front(), number});
  }
  return samples;
}

}  // namespace polymath
