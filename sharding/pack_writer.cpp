#include "common/errors.hpp"
#include "common/hash.hpp"
#include "corpus/lexicon_builder.hpp"
#include "corpus/shared/index.hpp"
#include "corpus/stream.hpp"
#include "sharding/knowledge_file.hpp"
#include "sharding/pack.hpp"
#include "sharding/pack_format.hpp"
#include "sharding/stored_dataset.hpp"

namespace polymath {
namespace {

/// Gathers rows into large writes, and hashes them on the way.
class ArrayWriter {
 public:
  ArrayWriter(hdf5::File& file, const std::string& name, const hdf5::Layout& layout)
      : array_(file.create_array(name, layout)) {}

  int64_t rows() const { return array_.rows() + std::ssize(buffer_) / array_.row_bytes(); }

  template <class Record>
  void append(const std::vector<Record>& records) {
    constexpr size_t kWriteBytes = 1U << 20U;
    buffer_.append(reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record));
    if (buffer_.size() >= kWriteBytes) flush();
  }

  /// Returns the hash of all rows so far.
  uint64_t flush() {
    array_.append(buffer_.data(), std::ssize(buffer_) / array_.row_bytes());
    hash_ = mix(hash_, buffer_);
    buffer_.clear();
    return hash_;
  }

 private:
  hdf5::Array array_;
  std::string buffer_;
  uint64_t hash_ = 0;
};

/// The arrays of a group, each holding those of all dialogues end to end.
template <class Arrays>
class RaggedWriter {
 public:
  RaggedWriter(hdf5::File& file, const std::string& group)
      : offsets_(file, group + "/offsets", layout_of_offsets<Arrays>()) {
    const Arrays example;
    for_each_array(example, [&]<class Record>(const char* name, const std::vector<Record>& /*rows*/) {
      arrays_.emplace_back(file, group + "/" + name, layout_of<Record>());
    });
    offsets_.append(std::vector<int64_t>(arrays_.size()));
  }

  void add(const Arrays& all) {
    std::vector<int64_t> ends;
    for_each_array(all, [&](const char* /*name*/, const auto& rows) {
      ArrayWriter& array = arrays_[ends.size()];
      array.append(rows);
      ends.push_back(array.rows());
    });
    offsets_.append(ends);
  }

  /// Returns the hash of the group and of `other`.
  uint64_t finish(uint64_t other) {
    uint64_t hash = mix(offsets_.flush(), other);
    for (ArrayWriter& array : arrays_) hash = mix(hash, array.flush());
    return hash;
  }

 private:
  ArrayWriter offsets_;
  std::vector<ArrayWriter> arrays_;
};

class SplitWriter {
 public:
  SplitWriter(hdf5::File& file, const std::string& split, const KnowledgeStore* store)
      : store_(store), own_(file, split), index_(file, split + "/index", layout_of<SampleEntry>()) {
    if (store != nullptr) picks_.emplace(file, split + "/picks");
  }

  void add(const StoredDialogue& dialogue) {
    index_.append(list_samples(dialogue, store_, dialogues_++));
    own_.add(dialogue.own);
    if (picks_) picks_->add(dialogue.picks);
  }

  /// Returns the hash of the split.
  uint64_t finish() {
    const uint64_t hash = own_.finish(index_.flush());
    return picks_ ? picks_->finish(hash) : hash;
  }

 private:
  const KnowledgeStore* store_;
  RaggedWriter<EncodedDialogue> own_;
  std::optional<RaggedWriter<Picks>> picks_;
  ArrayWriter index_;
  int32_t dialogues_ = 0;
};

std::string describe(std::string_view split, const StreamSummary& summary) {
  std::string line = fmt::format("{}: {} samples of {} dialogues", split, summary.samples, summary.dialogues);
  if (summary.without_samples > 0)
    line += fmt::format(", {} of which have no sample", summary.without_samples);
  if (summary.oracle) line += "; its knowledge is an oracle";
  if (const auto [entities, found] = summary.coverage; entities > 0) {
    line += fmt::format("; retrieval found {} of the responses' {} entities ({:.1f}%)", found, entities,
                        100.0 * static_cast<double>(found) / static_cast<double>(entities));
  }
  return line + "\n";
}

}  // namespace

std::string write_pack(const Corpus& corpus, const Path& out, const LexiconOptions& options,
                       const KnowledgeIndex* shared) {
  for (const Path& input : corpus.files()) refuse_to_replace(input, out);
  StagedFile staged(out);
  auto file = hdf5::File::create(staged, kPackFormat);
  LexiconBuilder builder(options);
  JsonObject splits;
  JsonObject retrieval;
  std::string report;
  uint64_t hash = 0;
  const KnowledgeStore* store = shared != nullptr ? &shared->store() : nullptr;
  if (store != nullptr) {
    hash = write_store(file, *store);
    report = fmt::format("shared knowledge: {}\n", store->describe());
  }
  const std::string knowledge_fingerprint = fmt::format("{:016x}", hash);
  for (const std::string_view split : kSplits) {
    SplitWriter writer(file, std::string(split), store);
    const StreamSummary summary =
        encode_file(corpus.split(split), options.tokenizer, shared, [&](const StoredDialogue& dialogue) {
          writer.add(dialogue);
          if (split != "train") return;
          builder.add(dialogue.own);
          if (store != nullptr) builder.add_shared(dialogue.picks, *store);
        });
    hash = mix(hash, writer.finish());
    splits.add(split, JsonObject()
                          .add("dialogues", summary.dialogues)
                          .add("samples", summary.samples)
                          .add("oracle", summary.oracle));
    retrieval.add(
        split, JsonObject().add("entities", summary.coverage.entities).add("found", summary.coverage.found));
    report += describe(split, summary);
  }

  const Lexicon lexicon = builder.finish();
  const std::string lexicon_json = lexicon.to_json();
  const std::string fingerprint = fmt::format("{:016x}", mix(mix(hash, lexicon_json), splits.text()));
  file.write_text("lexicon", lexicon_json);
  JsonObject summary;
  summary.add("fingerprint", fingerprint).add("splits", splits).add("retrieval", retrieval);
  if (store != nullptr) summary.add("knowledge", JsonObject().add("fingerprint", knowledge_fingerprint));
  file.write_text("summary", summary.text());
  file.close();
  staged.commit();
  return report + fmt::format(
                      "vocabularies: {} words, {} entities, {} relations, {} infobox keys, {} "
                      "tables\nfingerprint: {}\n",
                      lexicon.words.words().size(), lexicon.entities.words().size(),
                      lexicon.relations.words().size(), lexicon.keys.words().size(),
                      lexicon.tables.words().size(), fingerprint);
}

}  // namespace polymath
