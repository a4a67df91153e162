#include <algorithm>
#include <utility>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "knowledge/revision.hpp"
#include "sharding/legacy_pack.hpp"
#include "sharding/pack.hpp"

namespace polymath {
namespace {

constexpr uintmax_t kLargestReadWhole = 32U << 20U;

/// The arrays of a group, each holding those of all dialogues end to end.
template <class Arrays>
class RaggedReader {
 public:
  /// To `preload` is to read all now, which also tests every checksum.
  RaggedReader(const hdf5::File& file, const std::string& group, bool preload) {
    const auto open = [&](const std::string& name, const hdf5::Layout& layout) {
      auto& [array, bytes] =
          arrays_.emplace_back(open_array(file, group + "/" + name, layout), std::string());
      if (!preload) return;
      bytes.resize(array.rows() * array.row_bytes());
      array.read(0, array.rows(), bytes.data());
    };
    const Arrays example;
    for_each_array(example, [&]<class Record>(const char* name, const std::vector<Record>& /*rows*/) {
      open(name, layout_of<Record>());
    });
    open("offsets", layout_of_offsets<Arrays>());
  }

  int64_t dialogues() const { return arrays_.back().first.rows() - 1; }

  Arrays read(int64_t number) const {
    const size_t count = arrays_.size() - 1;
    std::vector<int64_t> bounds(2 * count);
    read(count, number, 2, bounds.data());
    Arrays all;
    size_t array = 0;
    for_each_array(all, [&](const char* /*name*/, auto& rows) {
      rows.resize(bounds[count + array] - bounds[array]);
      read(array, bounds[array], std::ssize(rows), rows.data());
      ++array;
    });
    return all;
  }

 private:
  void read(size_t index, int64_t first, int64_t count, void* rows) const {
    const auto& [array, bytes] = arrays_[index];
    if (bytes.empty()) {
      array.read(first, count, rows);
    } else {
      bytes.copy(static_cast<char*>(rows), count * array.row_bytes(), first * array.row_bytes());
    }
  }

  std::vector<std::pair<hdf5::Array, std::string>> arrays_;  ///< with what is preloaded; `offsets` last
};

class PackedSplit final : public Dataset {
 public:
  PackedSplit(const hdf5::File& file, const std::string& split, std::shared_ptr<const KnowledgeStore> shared,
              bool preload, const Pack::FileNames& renamed) {
    shared_ = std::move(shared);
    are_drills_ = split.starts_with("drills/");
    entries_ = read_array<IndexEntry>(file, split + "/index");
    const JsonDocument summary(file.read_text("summary"), "the pack's summary");
    oracle_ = summary.root().at("splits").at(split).at("oracle").boolean();
    if (file.version() < 3) {
      legacy_.emplace(file, split, preload);
      if (shared_) legacy_hits_.emplace(file, split + "/picks", preload);
      return;
    }
    reader_.emplace(file, split, preload);
    lines_ = read_array<KnowledgeStore::Line>(file, split + "/lines");
    const JsonDocument files(file.read_text(split + "/files"), "the pack's files");
    for (const Json& name : files.root().items()) {
      const auto other = renamed.find(name.string());
      files_.push_back(other != renamed.end() ? other->second : name.string());
    }
  }

  int64_t dialogues() const override { return legacy_ ? legacy_->dialogues() : std::ssize(lines_); }

  std::shared_ptr<const EncodedDialogue> dialogue(int64_t number) const override {
    auto dialogue = std::make_shared<EncodedDialogue>();
    if (legacy_)
      *dialogue =
          migrate(legacy_->read(number), legacy_hits_ ? legacy_hits_->read(number) : LegacyHits(), shared());
    if (!reader_) return dialogue;
    *dialogue = reader_->read(number);
    dialogue->file = files_.at(lines_[number].file);
    dialogue->line = lines_[number].number;
    dialogue->is_drill = are_drills_;
    return dialogue;
  }

 private:
  bool are_drills_ = false;
  std::optional<RaggedReader<EncodedDialogue>> reader_;
  std::vector<KnowledgeStore::Line> lines_;
  std::vector<std::string> files_;
  std::optional<RaggedReader<LegacyDialogue>> legacy_;
  std::optional<RaggedReader<LegacyHits>> legacy_hits_;
};

}  // namespace

bool is_pack(const Path& path) {
  // That is the first byte of HDF5's signature. A look into a pipe would use up what it saw.
  return path.extension() == ".h5" || (is_regular_file(path) && open_input(path).peek() == 0x89);
}

Pack::Pack(const Path& path)
    : path_(path),
      file_(hdf5::File::open(path, kPackFormat)),
      is_small_(file_size(path) <= kLargestReadWhole),
      lexicon_(Lexicon::from_json(file_.read_text("lexicon"), path)) {
  const JsonDocument summary(file_.read_text("summary"), path.string());
  fingerprint_ = summary.root().at("fingerprint").string();
  if (const auto knowledge = summary.root().find("knowledge")) {
    knowledge_ = std::make_shared<KnowledgeStore>(read_store(file_));
    knowledge_fingerprint_ = knowledge->at("fingerprint").string();
  }
  if (!is_small_) return;
  for (const std::string_view name : kSplits) {
    if (lexicon_.has_log) split(name);
    if (!lexicon_.language.empty() && name != "test") drills(name);
  }
}

void Pack::forget_changed_lines() {
  if (knowledge_) polymath::forget_changed_lines(*knowledge_);
  if (file_.version() < 3) return;
  const JsonDocument logs(file_.read_text("logs"), "the pack's logs");
  for (const Json& log : logs.root().items()) {
    const FileStamp stamp = FileStamp::from_json(log, file_.folder());
    renamed_logs_[stamp.name] = stamp.has_lost_lines() ? kUnknownFile : stamp.name_from_here();
  }
}

Coverage Pack::coverage(std::string_view split) const {
  const JsonDocument summary(file_.read_text("summary"), "the pack's summary");
  const auto retrieval = summary.root().find("retrieval");
  if (!retrieval) return {};
  return {retrieval->at(split).at("entities").integer(), retrieval->at(split).at("found").integer()};
}

std::unique_ptr<Dataset> Pack::split(std::string_view name) const {
  if (std::ranges::find(kSplits, name) == kSplits.end())
    refuse("the split must be train, valid or test, not {}", quote(name));
  if (!lexicon_.has_log) {
    refuse(
        "{}: has drills but no chat log, so only lm trains on it, and it has nothing to score. Give a log to "
        "pack, or "
        "use evaluate --questions.",
        path_.string());
  }
  return std::make_unique<PackedSplit>(file_, std::string(name), knowledge_, is_small_, renamed_logs_);
}

std::unique_ptr<Dataset> Pack::drills(std::string_view name) const {
  return std::make_unique<PackedSplit>(file_, fmt::format("drills/{}", name), knowledge_, is_small_,
                                       FileNames());
}

std::unique_ptr<Dataset> Pack::split_with_drills(std::string_view name) const {
  return lexicon_.has_log ? concatenate(split(name), drills(name)) : drills(name);
}

}  // namespace polymath
