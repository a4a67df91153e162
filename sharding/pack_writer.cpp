#include "common/errors.hpp"
#include "common/file_stamp.hpp"
#include "common/hash.hpp"
#include "common/log.hpp"
#include "dialogue/corpus.hpp"
#include "dialogue/jsonl.hpp"
#include "drills/course.hpp"
#include "samples/stream.hpp"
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

/// A split's arrays, each holding those of all dialogues end to end.
class SplitWriter {
 public:
  SplitWriter(hdf5::File& file, const std::string& split, const KnowledgeStore* shared)
      : file_(file),
        split_(split),
        shared_(shared),
        offsets_(file, split + "/offsets", layout_of_offsets<EncodedDialogue>()),
        index_(file, split + "/index", layout_of<IndexEntry>()),
        lines_(file, split + "/lines", layout_of<KnowledgeStore::Line>()) {
    const EncodedDialogue example;
    for_each_array(example, [&]<class Record>(const char* name, const std::vector<Record>& /*rows*/) {
      arrays_.emplace_back(file, split + "/" + name, layout_of<Record>());
    });
    offsets_.append(std::vector<int64_t>(arrays_.size()));
  }

  void add(const EncodedDialogue& dialogue) {
    index_.append(list_samples(dialogue, shared_, static_cast<int32_t>(lines_.rows())));
    if (files_.empty() || files_.back() != dialogue.file) files_.push_back(dialogue.file);
    lines_.append(
        std::vector<KnowledgeStore::Line>{{count_of(files_) - 1, static_cast<int32_t>(dialogue.line)}});
    std::vector<int64_t> ends;
    for_each_array(dialogue, [&](const char* /*name*/, const auto& rows) {
      ArrayWriter& array = arrays_[ends.size()];
      array.append(rows);
      ends.push_back(array.rows());
    });
    offsets_.append(ends);
  }

  /// Returns the hash of the split, in which the names of files and the numbers of lines have no part.
  uint64_t finish() {
    lines_.flush();
    file_.write_text(split_ + "/files", to_json(files_));
    uint64_t hash = mix(offsets_.flush(), index_.flush());
    for (ArrayWriter& array : arrays_) hash = mix(hash, array.flush());
    return hash;
  }

 private:
  hdf5::File& file_;
  std::string split_;
  const KnowledgeStore* shared_;
  ArrayWriter offsets_, index_, lines_;
  std::vector<ArrayWriter> arrays_;
  std::vector<std::string> files_;
};

void check(const PackOptions& options) {
  constexpr int64_t kMostRows = 1000;
  constexpr int64_t kMostPassages = 32;
  if (options.vocabulary.words < 1 || options.vocabulary.min_dialogues < 1)
    refuse("--vocabulary and --min-dialogues must be at least 1");
  const auto [rows, cells] = options.rows;
  if (rows < 1 || rows > kMostRows || cells < 1 || cells > int64_t{kMostCells})
    refuse("--rows must be from 1 to {}, and --cells from 1 to {}", kMostRows, kMostCells);
  if (options.retrieval.passages < 1 || options.retrieval.passages > kMostPassages)
    refuse("--passages must be from 1 to {}", kMostPassages);
  constexpr int64_t kMostDrills = 1'000'000;
  if (options.drills && (*options.drills < 0 || *options.drills > kMostDrills))
    refuse("--drills must be from 0 to {}", kMostDrills);
  if (!options.source && (options.knowledge.empty() || options.drills == 0))
    refuse(
        "pack needs a chat log, or knowledge to make drills from: --tables, --triples, --texts or "
        "--infoboxes");
}

void check_output(const PackOptions& options) {
  LogOmissions uncounted;
  for (const std::vector<Path>& logs :
       options.source ? find_logs(*options.source, options.knowledge.encoding, uncounted) : FilesBySplit()) {
    for (const Path& input : logs) refuse_to_replace(input, options.out);
  }
  for (const Path& input : options.knowledge.list()) refuse_to_replace(input, options.out);
  refuse_to_lose(options.out, "a pack",
                 [](const Path& path) { return hdf5::File::is_of(path, kPackFormat); });
}

std::string describe(std::string_view split, const StreamSummary& summary) {
  std::string line = fmt::format("{}: {} samples of {} dialogues", split, summary.samples,
                                 summary.dialogues - summary.branches);
  if (summary.branches > 0) line += fmt::format(" and {} other branches of them", summary.branches);
  if (summary.without_samples > 0)
    line += fmt::format(", {} of which have no sample", summary.without_samples);
  if (summary.oracle) line += "; its knowledge is an oracle";
  return line + summary.coverage.describe() + "\n";
}

EncodedDialogue encode_drill(const drills::Drill& drill, size_t number) {
  EncodedDialogue dialogue;
  dialogue.strings.add(fmt::format("drill {}", number));
  for (const auto& [prompt, lookup] : drill) {
    dialogue.turns.push_back({Role::kUser, dialogue.strings.add(prompt)});
    dialogue.retrievals.push_back({count_of(dialogue.turns)});
    dialogue.turns.push_back({Role::kAssistant, dialogue.strings.add(lookup)});
  }
  return dialogue;
}

class PackWriter {
 public:
  explicit PackWriter(const PackOptions& options)
      : options_(options),
        corpus_(options.source
                    ? std::make_unique<Corpus>(*options.source, options.seed, options.knowledge.encoding)
                    : nullptr),
        encoding_{options.tokenizer, options.retrieval,
                  options.knowledge.empty()
                      ? nullptr
                      : std::make_shared<const SharedKnowledge>(read_store(options.knowledge, options.rows),
                                                                options.tokenizer)},
        course_(encoding_.shared_pointer(),
                {options.drills, options.language, options.seed, options.source.has_value(),
                 options.source && exists(*options.source / kImportReceipt)}),
        staged_(options.out),
        file_(hdf5::File::create(staged_, kPackFormat)),
        builder_(encoding_, options.vocabulary) {}

  std::string write() {
    std::vector<std::string> stamps;
    for (const Path& log : corpus_ ? corpus_->files() : std::vector<Path>())
      stamps.push_back(FileStamp::of(log).to_json(file_.folder()).text());
    file_.write_text("logs", json_array(stamps));
    const KnowledgeStore* store = encoding_.shared_store();
    if (store != nullptr) {
      hash_ = write_store(file_, *store);
      report_ = fmt::format("shared knowledge: {}\n", store->describe());
    }
    const std::string knowledge_fingerprint = fmt::format("{:016x}", hash_);
    for (const std::string_view split : kSplits) {
      if (corpus_) write_log(split);
    }
    Lexicon lexicon = builder_.finish();
    lexicon.has_log = corpus_ != nullptr;
    const drills::Course::Drills drills = course_.finish(lexicon, options_.vocabulary.min_dialogues);
    if (!drills.train.empty()) {
      write_drills("drills/train", drills.train);
      write_drills("drills/valid", drills.valid);
    }

    const std::string lexicon_json = lexicon.to_json();
    const std::string fingerprint = fmt::format("{:016x}", mix(mix(hash_, lexicon_json), splits_.text()));
    file_.write_text("lexicon", lexicon_json);
    JsonObject summary;
    summary.add("fingerprint", fingerprint).add("splits", splits_).add("retrieval", retrieval_);
    if (store != nullptr) summary.add("knowledge", JsonObject().add("fingerprint", knowledge_fingerprint));
    file_.write_text("summary", summary.text());
    file_.close();
    staged_.commit();
    return report_ + drills.report +
           (corpus_ ? corpus_->omissions().describe() + lexicon.describe() + "\n" : "") +
           fmt::format("fingerprint: {}\n", fingerprint);
  }

 private:
  void write_log(std::string_view split) {
    SplitWriter writer(file_, std::string(split), encoding_.shared_store());
    const auto take = [&](const EncodedDialogue& dialogue, bool is_branch) {
      writer.add(dialogue);
      if (split != "train") return;
      is_branch ? builder_.add_branch(dialogue) : builder_.add(dialogue);
      if (!is_branch) course_.learn_from(dialogue);
    };
    const StreamSummary summary =
        encode_stream(corpus_->split(split), encoding_, {.measures_coverage = true}, take);
    finish(split, writer, summary);
    retrieval_.add(split, summary.coverage.to_json());
    report_ += describe(split, summary);
    if (summary.coverage.unsupported > 0)
      log::info("{}: the first unsupported number or name is {}", split, summary.coverage.example);
  }

  void write_drills(const std::string& split, const std::vector<drills::Drill>& drills) {
    SplitWriter writer(file_, split, encoding_.shared_store());
    StreamSummary summary;
    for (const drills::Drill& drill : drills) {
      writer.add(encode_drill(drill, ++summary.dialogues));
      summary.samples += std::ssize(drill);
    }
    finish(split, writer, summary);
  }

  void finish(std::string_view split, SplitWriter& writer, const StreamSummary& summary) {
    hash_ = mix(hash_, writer.finish());
    splits_.add(split, JsonObject()
                           .add("dialogues", summary.dialogues)
                           .add("samples", summary.samples)
                           .add("oracle", summary.oracle));
  }

  const PackOptions& options_;
  std::unique_ptr<Corpus> corpus_;
  Encoding encoding_;
  drills::Course course_;
  StagedFile staged_;
  hdf5::File file_;
  LexiconBuilder builder_;
  JsonObject splits_, retrieval_;
  std::string report_;
  uint64_t hash_ = 0;
};

}  // namespace

std::string write_pack(PackOptions options) {
  check(options);
  if (options.source) options.knowledge.add_from_corpus(*options.source);
  check_output(options);
  return PackWriter(options).write();
}

}  // namespace polymath
