#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/hdf5.hpp"
#include "knowledge/store.hpp"
#include "samples/dataset.hpp"
#include "samples/lexicon_builder.hpp"
#include "samples/stream.hpp"

namespace polymath {

struct PackOptions {
  std::optional<Path> source;  ///< a JSON Lines file, or a folder of them; without one, drills are all
  Path out;
  int64_t seed = 1;  ///< draws the splits that the source lacks
  TokenizerKind tokenizer = TokenizerKind::kIcu;
  VocabularyOptions vocabulary;
  KnowledgeFiles knowledge;  ///< besides those in the source folder
  RowBudget rows;
  RetrievalOptions retrieval;
  std::optional<int64_t> drills;  ///< questions; by default as many as suit the data
  std::optional<Path> language;   ///< of the drills
};

/// Packs each split in one streaming pass, and returns a report.
std::string write_pack(PackOptions options);

/// As opposed to a JSON Lines file.
bool is_pack(const Path& path);

class Pack {
 public:
  using FileNames = std::map<std::string, std::string>;

  /// Checks a small pack whole, and a large one as it is read, so that a rank reads only what it needs.
  explicit Pack(const Path& path);

  const Lexicon& lexicon() const { return lexicon_; }
  /// A hash of the content: the same corpus packed again with the same options has the same one.
  const std::string& fingerprint() const { return fingerprint_; }

  /// What all dialogues share; null if nothing.
  const KnowledgeStore* knowledge() const { return knowledge_.get(); }
  const std::string& knowledge_fingerprint() const { return knowledge_fingerprint_; }

  /// Call it before `split`, if the samples' files and lines will be shown.
  void forget_changed_lines();
  /// Of the log, and refuses a pack that has none.
  std::unique_ptr<Dataset> split(std::string_view name) const;
  /// `name` is train or valid, and the pack must have drills.
  std::unique_ptr<Dataset> drills(std::string_view name) const;
  /// The log's samples, if any, and then the drills.
  std::unique_ptr<Dataset> split_with_drills(std::string_view name) const;
  /// Zero for a pack of version 1, which did not count it.
  Coverage coverage(std::string_view split) const;

 private:
  Path path_;
  hdf5::File file_;
  bool is_small_;
  Lexicon lexicon_;
  std::string fingerprint_;
  std::shared_ptr<KnowledgeStore> knowledge_;
  std::string knowledge_fingerprint_;
  FileNames renamed_logs_;  ///< the name to cite each by, if any
};

// Shared knowledge on disk: the group `knowledge` of a pack, and of the copy that a run keeps.

/// Returns a hash of the content, in which the names of files and the numbers of lines have no part.
uint64_t write_store(hdf5::File& file, const KnowledgeStore& store);
KnowledgeStore read_store(const hdf5::File& file);

/// What a sentence encoder made of the documents' sentences.
struct SentenceVectors {
  std::string encoder;         ///< the hash of its weights
  std::vector<uint64_t> keys;  ///< a hash of each sentence
  std::vector<float> values;
};

void write_knowledge_file(const Path& path, const KnowledgeStore& store, const SentenceVectors& vectors = {});
/// None if there is no such file, or it has none.
SentenceVectors read_sentence_vectors(const Path& path);
/// Nothing if there is no such file, or it holds other knowledge.
std::optional<KnowledgeStore> read_knowledge_file(const Path& path, std::string_view fingerprint);

}  // namespace polymath
