#pragma once

#include <memory>
#include <string>

#include "common/hdf5.hpp"
#include "corpus/corpus.hpp"
#include "corpus/lexicon.hpp"
#include "sharding/dataset.hpp"

namespace polymath {

struct Coverage;
struct KnowledgeStore;

/// Packs each split in one streaming pass, and returns a report.
std::string write_pack(const Corpus& corpus, const Path& out, const LexiconOptions& options,
                       const KnowledgeIndex* shared = nullptr);

class Pack {
 public:
  /// Checks a small pack whole. A large one is checked as it is read, so that a rank reads only what it
  /// needs.
  explicit Pack(const Path& path);

  const Lexicon& lexicon() const { return lexicon_; }
  /// A hash of the content: the same corpus packed again with the same options has the same one.
  const std::string& fingerprint() const { return fingerprint_; }
  /// What all dialogues share; null if nothing.
  const KnowledgeStore* knowledge() const { return knowledge_.get(); }
  const std::string& knowledge_fingerprint() const { return knowledge_fingerprint_; }
  std::unique_ptr<Dataset> split(std::string_view name) const;
  /// Zero for a pack of the first release, which did not count it.
  Coverage coverage(std::string_view split) const;

 private:
  hdf5::File file_;
  Lexicon lexicon_;
  std::string fingerprint_;
  std::shared_ptr<const KnowledgeStore> knowledge_;
  std::string knowledge_fingerprint_;
};

}  // namespace polymath
