#include "common/errors.hpp"
#include "common/hash.hpp"
#include "corpus/lexicon_builder.hpp"
#include "corpus/stream.hpp"
#include "sharding/pack.hpp"
#include "sharding/pack_format.hpp"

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

class SplitWriter {
 public:
  SplitWriter(hdf5::File& file, const std::string& split)
      : offsets_(file, split + "/offsets", layout_of<OffsetRow>()),
        index_(file, split + "/index", layout_of<SampleEntry>()) {
    const EncodedDialogue example;
    for_each_array(example, [&]<class Record>(const char* name, const std::vector<Record>& /*rows*/) {
      arrays_.emplace_back(file, split + "/" + name, layout_of<Record>());
    });
    offsets_.append(std::vector<OffsetRow>(1));
  }

  void add(const EncodedDialogue& dialogue) {
    index_.append(list_samples(dialogue, static_cast<int32_t>(offsets_.rows() - 1)));
    OffsetRow ends{};
    size_t array = 0;
    for_each_array(dialogue, [&](const char* /*name*/, const auto& rows) {
      arrays_[array].append(rows);
      ends[array] = arrays_[array].rows();
      ++array;
    });
    offsets_.append(std::vector{ends});
  }

  /// Returns the hash of the split.
  uint64_t finish() {
    uint64_t hash = mix(offsets_.flush(), index_.flush());
    for (ArrayWriter& array : arrays_) hash = mix(hash, array.flush());
    return hash;
  }

 private:
  ArrayWriter offsets_;
  ArrayWriter index_;
  std::vector<ArrayWriter> arrays_;
};

std::string describe(std::string_view split, const StreamSummary& summary) {
  std::string line = fmt::format("{}: {} samples of {} dialogues", split, summary.samples, summary.dialogues);
  if (summary.without_samples > 0)
    line += fmt::format(", {} of which have no sample", summary.without_samples);
  return line + (summary.oracle ? "; its knowledge is an oracle\n" : "\n");
}

}  // namespace

std::string write_pack(const Corpus& corpus, const Path& out, const LexiconOptions& options) {
  for (const Path& input : corpus.files()) refuse_to_replace(input, out);
  StagedFile staged(out);
  auto file = hdf5::File::create(staged, kPackFormat);
  LexiconBuilder builder(options);
  JsonObject splits;
  std::string report;
  uint64_t hash = 0;
  for (const std::string_view split : kSplits) {
    SplitWriter writer(file, std::string(split));
    const StreamSummary summary =
        encode_file(corpus.split(split), options.tokenizer, [&](const EncodedDialogue& dialogue) {
          if (split == "train") builder.add(dialogue);
          writer.add(dialogue);
        });
    hash = mix(hash, writer.finish());
    splits.add(split, JsonObject()
                          .add("dialogues", summary.dialogues)
                          .add("samples", summary.samples)
                          .add("oracle", summary.oracle));
    report += describe(split, summary);
  }

  const Lexicon lexicon = builder.finish();
  const std::string lexicon_json = lexicon.to_json();
  const std::string fingerprint = fmt::format("{:016x}", mix(mix(hash, lexicon_json), splits.text()));
  file.write_text("lexicon", lexicon_json);
  file.write_text("summary", JsonObject().add("fingerprint", fingerprint).add("splits", splits).text());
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
