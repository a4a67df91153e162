#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/files.hpp"
#include "samples/sample.hpp"

namespace polymath {

struct Encoding;

/// Where a sample is, and enough of its size to share out work without reading it.
struct IndexEntry {
  int32_t dialogue;
  int32_t index;  ///< among the dialogue's samples
  int32_t history_words;
  int32_t response_words;
  int32_t triples;
  int32_t passage_words;  ///< of its passages and infobox
  int32_t cells;
  int32_t tables;  ///< of the whole dialogue
};

/// Of each sample of the dialogue `number`.
std::vector<IndexEntry> list_samples(const EncodedDialogue& dialogue, const KnowledgeStore* shared,
                                     int32_t number);

/// One split, read by sample number in any order. Threads may read at once.
class Dataset {
 public:
  virtual ~Dataset() = default;

  virtual int64_t dialogues() const = 0;
  virtual std::shared_ptr<const EncodedDialogue> dialogue(int64_t number) const = 0;

  const std::vector<IndexEntry>& entries() const { return entries_; }
  /// Null if no knowledge is shared.
  const KnowledgeStore* shared() const { return shared_.get(); }
  const std::shared_ptr<const KnowledgeStore>& shared_pointer() const { return shared_; }
  /// Whether any dialogue's knowledge was chosen by looking at its responses.
  bool oracle() const { return oracle_; }

  std::vector<Sample> read(std::span<const int64_t> numbers, Retrievals retrievals = Retrievals::kLast) const;
  /// Without a look at the responses.
  std::vector<Context> read_contexts(std::span<const int64_t> numbers,
                                     Retrievals retrievals = Retrievals::kLast) const;

  /// Calls `visit(dialogue, entry, number)` on each sample, and reads a dialogue once for a run of them.
  void for_each(std::span<const int64_t> numbers,
                const std::function<void(const EncodedDialogue&, const IndexEntry&, int64_t)>& visit) const;

 protected:
  std::vector<IndexEntry> entries_;
  std::shared_ptr<const KnowledgeStore> shared_;
  bool oracle_ = false;
};

/// The samples of one, and then of the other. Both have the same shared knowledge.
std::unique_ptr<Dataset> concatenate(std::unique_ptr<Dataset> first, std::unique_ptr<Dataset> second);

struct LogOptions {
  std::string text_encoding;  ///< as for a TextFile
  /// Whether a dialogue that ends in the user's turn gets one more sample, whose response is empty.
  bool answers_last_question = false;
};

/// The whole of a log, in memory. Each line is a dialogue as it stands.
std::unique_ptr<Dataset> encode_dataset(const Path& path, const Encoding& encoding,
                                        const LogOptions& options = {});

}  // namespace polymath
