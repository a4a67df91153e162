#include <algorithm>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "corpus/coverage.hpp"
#include "sharding/knowledge_file.hpp"
#include "sharding/pack.hpp"
#include "sharding/pack_format.hpp"
#include "sharding/stored_dataset.hpp"

namespace polymath {
namespace {

constexpr uintmax_t kLargestCheckedWhole = 32U << 20U;

/// The arrays of a group, each holding those of all dialogues end to end.
template <class Arrays>
class RaggedReader {
 public:
  RaggedReader(const hdf5::File& file, const std::string& group)
      : offsets_(open_array(file, group + "/offsets", layout_of_offsets<Arrays>())) {
    const Arrays example;
    for_each_array(example, [&]<class Record>(const char* name, const std::vector<Record>& /*rows*/) {
      arrays_.push_back(open_array(file, group + "/" + name, layout_of<Record>()));
    });
  }

  int64_t dialogues() const { return offsets_.rows() - 1; }

  Arrays read(int64_t number) const {
    std::vector<int64_t> bounds(2 * arrays_.size());
    offsets_.read(number, 2, bounds.data());
    Arrays all;
    size_t array = 0;
    for_each_array(all, [&](const char* /*name*/, auto& rows) {
      rows.resize(bounds[arrays_.size() + array] - bounds[array]);
      arrays_[array].read(bounds[array], std::ssize(rows), rows.data());
      ++array;
    });
    return all;
  }

  /// Reading a chunk tests its checksum.
  void check_whole() const {
    const auto check = [](const hdf5::Array& array) {
      std::vector<char> bytes(array.rows() * array.row_bytes());
      array.read(0, array.rows(), bytes.data());
    };
    check(offsets_);
    std::ranges::for_each(arrays_, check);
  }

 private:
  hdf5::Array offsets_;
  std::vector<hdf5::Array> arrays_;
};

class PackedSplit final : public StoredDataset {
 public:
  PackedSplit(const hdf5::File& file, const std::string& split,
              const std::shared_ptr<const KnowledgeStore>& store)
      : StoredDataset(store), own_(file, split) {
    if (store) picks_.emplace(file, split + "/picks");
    entries_ = read_array<SampleEntry>(file, split + "/index");
    const JsonDocument summary(file.read_text("summary"), "the pack's summary");
    oracle_ = summary.root().at("splits").at(split).at("oracle").boolean();
  }

  int64_t dialogues() const override { return own_.dialogues(); }

  void check_whole() const {
    own_.check_whole();
    if (picks_) picks_->check_whole();
  }

 private:
  std::shared_ptr<const StoredDialogue> stored(int64_t number) const override {
    return std::make_shared<StoredDialogue>(own_.read(number), picks_ ? picks_->read(number) : Picks());
  }

  RaggedReader<EncodedDialogue> own_;
  std::optional<RaggedReader<Picks>> picks_;
};

}  // namespace

Pack::Pack(const Path& path) : file_(hdf5::File::open(path, kPackFormat)) {
  const JsonDocument lexicon(file_.read_text("lexicon"), path.string());
  const JsonDocument summary(file_.read_text("summary"), path.string());
  lexicon_ = Lexicon::from_json(lexicon.root());
  fingerprint_ = summary.root().at("fingerprint").string();
  if (const auto knowledge = summary.root().find("knowledge")) {
    knowledge_ = std::make_shared<const KnowledgeStore>(read_store(file_));
    knowledge_fingerprint_ = knowledge->at("fingerprint").string();
  }
  if (file_size(path) > kLargestCheckedWhole) return;
  for (const std::string_view name : kSplits) PackedSplit(file_, std::string(name), knowledge_).check_whole();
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
  return std::make_unique<PackedSplit>(file_, std::string(name), knowledge_);
}

}  // namespace polymath
