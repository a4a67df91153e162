#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "common/files.hpp"
#include "corpus/encoded.hpp"
#include "corpus/tokenizer.hpp"

namespace polymath {

class KnowledgeIndex;

/// Where a sample is, and enough of its size to share out work without reading it.
struct SampleEntry {
  int32_t dialogue;
  int32_t index;  ///< among the dialogue's samples
  int32_t history_words;
  int32_t response_words;
  int32_t facts;
  int32_t passage_words;  ///< of its text and infobox
  int32_t cells;
  int32_t tables;  ///< of the whole dialogue
};

std::vector<SampleEntry> list_samples(const EncodedDialogue& dialogue, int32_t number);

/// One split, read by sample number in any order. Threads may read at once.
class Dataset {
 public:
  Dataset() = default;
  Dataset(const Dataset&) = delete;
  Dataset& operator=(const Dataset&) = delete;
  virtual ~Dataset() = default;

  virtual int64_t dialogues() const = 0;
  virtual std::shared_ptr<const EncodedDialogue> dialogue(int64_t number) const = 0;

  const std::vector<SampleEntry>& entries() const { return entries_; }
  /// Whether any dialogue's knowledge was chosen by looking at its responses.
  bool oracle() const { return oracle_; }
  virtual std::vector<Sample> read(std::span<const int64_t> numbers) const;

 protected:
  std::vector<SampleEntry> entries_;
  bool oracle_ = false;
};

/// As opposed to a JSON Lines file.
bool is_pack(const Path& path);

/// A split of a pack, or the whole of a JSON Lines file, for a model whose words were cut by `tokenizer`. A
/// file's samples also retrieve from `shared`; a pack's have retrieved from its own.
std::unique_ptr<Dataset> open_dataset(const Path& path, std::string_view split, TokenizerKind tokenizer,
                                      const KnowledgeIndex* shared = nullptr);

}  // namespace polymath
