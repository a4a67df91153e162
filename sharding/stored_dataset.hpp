#pragma once

#include <memory>

#include "corpus/shared/picks.hpp"
#include "sharding/dataset.hpp"

namespace polymath {

/// `store` is null if no knowledge is shared.
std::vector<SampleEntry> list_samples(const StoredDialogue& dialogue, const KnowledgeStore* store,
                                      int32_t number);

/// Dialogues that refer to shared knowledge, which is filled in as they are read.
class StoredDataset : public Dataset {
 public:
  std::shared_ptr<const EncodedDialogue> dialogue(int64_t number) const final;
  /// Each sample has a dialogue of its own, without what the others retrieved.
  std::vector<Sample> read(std::span<const int64_t> numbers) const final;

 protected:
  explicit StoredDataset(std::shared_ptr<const KnowledgeStore> store) : store_(std::move(store)) {}
  const KnowledgeStore* store() const { return store_.get(); }

 private:
  virtual std::shared_ptr<const StoredDialogue> stored(int64_t number) const = 0;

  std::shared_ptr<const KnowledgeStore> store_;
};

}  // namespace polymath
