#include "samples/dataset.hpp"

#include <utility>

#include "samples/stream.hpp"

namespace polymath {
namespace {

class DialoguesInMemory final : public Dataset {
 public:
  DialoguesInMemory(const Path& path, const Encoding& encoding, const LogOptions& options) {
    shared_ = encoding.shared_pointer();
    const auto take = [&](EncodedDialogue& dialogue, bool /*is_branch*/) {
      std::ranges::copy(list_samples(dialogue, shared(), count_of(all_)), std::back_inserter(entries_));
      all_.push_back(std::make_shared<const EncodedDialogue>(std::move(dialogue)));
    };
    oracle_ = encode_stream(drafts_of_lines({path, options.text_encoding}), encoding,
                            {.answers_last_question = options.answers_last_question}, take)
                  .oracle;
  }

  int64_t dialogues() const override { return std::ssize(all_); }
  std::shared_ptr<const EncodedDialogue> dialogue(int64_t number) const override { return all_[number]; }

 private:
  std::vector<std::shared_ptr<const EncodedDialogue>> all_;
};

class Concatenation final : public Dataset {
 public:
  Concatenation(std::unique_ptr<Dataset> first, std::unique_ptr<Dataset> second)
      : first_(std::move(first)), second_(std::move(second)) {
    shared_ = first_->shared_pointer();
    oracle_ = first_->oracle() || second_->oracle();
    entries_ = first_->entries();
    for (const IndexEntry& entry : second_->entries())
      entries_.emplace_back(entry).dialogue += static_cast<int32_t>(first_->dialogues());
  }

  int64_t dialogues() const override { return first_->dialogues() + second_->dialogues(); }
  std::shared_ptr<const EncodedDialogue> dialogue(int64_t number) const override {
    return number < first_->dialogues() ? first_->dialogue(number)
                                        : second_->dialogue(number - first_->dialogues());
  }

 private:
  std::unique_ptr<Dataset> first_, second_;
};

}  // namespace

std::unique_ptr<Dataset> concatenate(std::unique_ptr<Dataset> first, std::unique_ptr<Dataset> second) {
  return std::make_unique<Concatenation>(std::move(first), std::move(second));
}

std::vector<IndexEntry> list_samples(const EncodedDialogue& dialogue, const KnowledgeStore* shared,
                                     int32_t number) {
  std::vector<IndexEntry> entries;
  const int32_t tables = count_of(dialogue.table_names(shared));
  for (const auto& retrieval : dialogue.retrievals) {
    const Span response = dialogue.turns[retrieval.turn].tokens;
    IndexEntry entry{.dialogue = number,
                     .index = count_of(entries),
                     .history_words = response.begin,
                     .response_words = response.size(),
                     .tables = tables};
    dialogue.for_each_hit(retrieval, shared, [&](const KnowledgeStore& store, const Hit& hit) {
      if (hit.kind == Hit::kCells) entry.cells += hit.items.size();
      if (hit.is_triples()) entry.triples += hit.items.size();
      if (hit.kind == Hit::kFields)
        entry.passage_words +=
            store.fields[hit.items.end - 1].tokens.end - store.fields[hit.items.begin].tokens.begin;
      if (hit.kind != Hit::kPassages) return;
      for (const auto& passage : slice(store.passages, hit.items))
        entry.passage_words += passage.tokens.size();
    });
    entries.push_back(entry);
  }
  return entries;
}

void Dataset::for_each(
    std::span<const int64_t> numbers,
    const std::function<void(const EncodedDialogue&, const IndexEntry&, int64_t)>& visit) const {
  std::shared_ptr<const EncodedDialogue> current;
  for (int32_t last = -1; const int64_t number : numbers) {
    const IndexEntry& entry = entries_[number];
    if (std::exchange(last, entry.dialogue) != entry.dialogue) current = dialogue(entry.dialogue);
    visit(*current, entry, number);
  }
}

std::vector<Sample> Dataset::read(std::span<const int64_t> numbers, Retrievals retrievals) const {
  std::vector<Sample> samples;
  for_each(numbers, [&](const EncodedDialogue& dialogue, const IndexEntry& entry, int64_t number) {
    samples.emplace_back(sample_of(dialogue, entry.index, shared(), retrievals)).context.sample = number;
  });
  return samples;
}

std::vector<Context> Dataset::read_contexts(std::span<const int64_t> numbers, Retrievals retrievals) const {
  std::vector<Context> contexts;
  for_each(numbers, [&](const EncodedDialogue& dialogue, const IndexEntry& entry, int64_t number) {
    contexts.emplace_back(context_of(dialogue, entry.index, shared(), retrievals)).sample = number;
  });
  return contexts;
}

std::unique_ptr<Dataset> encode_dataset(const Path& path, const Encoding& encoding,
                                        const LogOptions& options) {
  return std::make_unique<DialoguesInMemory>(path, encoding, options);
}

}  // namespace polymath
