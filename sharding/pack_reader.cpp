#include <algorithm>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "sharding/pack.hpp"
#include "sharding/pack_format.hpp"

namespace polymath {
namespace {

constexpr uintmax_t kLargestCheckedWhole = 32U << 20U;

class PackedSplit final : public Dataset {
 public:
  PackedSplit(const hdf5::File& file, const std::string& split)
      : offsets_(open<OffsetRow>(file, split + "/offsets")) {
    const EncodedDialogue example;
    for_each_array(example, [&]<class Record>(const char* name, const std::vector<Record>& /*rows*/) {
      arrays_.push_back(open<Record>(file, split + "/" + name));
    });
    const hdf5::Array index = open<SampleEntry>(file, split + "/index");
    entries_.resize(index.rows());
    index.read(0, index.rows(), entries_.data());
    const JsonDocument summary(file.read_text("summary"), "the pack's summary");
    oracle_ = summary.root().at("splits").at(split).at("oracle").boolean();
  }

  int64_t dialogues() const override { return offsets_.rows() - 1; }

  std::shared_ptr<const EncodedDialogue> dialogue(int64_t number) const override {
    std::array<OffsetRow, 2> bounds{};
    offsets_.read(number, 2, bounds.data());
    auto dialogue = std::make_shared<EncodedDialogue>();
    size_t array = 0;
    for_each_array(*dialogue, [&](const char* /*name*/, auto& rows) {
      rows.resize(bounds[1][array] - bounds[0][array]);
      arrays_[array].read(bounds[0][array], std::ssize(rows), rows.data());
      ++array;
    });
    return dialogue;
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
  template <class Record>
  static hdf5::Array open(const hdf5::File& file, const std::string& name) {
    hdf5::Array array = file.open_array(name, layout_of<Record>().element);
    if (array.row_bytes() != sizeof(Record))
      refuse("the pack is damaged: {} has rows of the wrong width", name);
    return array;
  }

  hdf5::Array offsets_;
  std::vector<hdf5::Array> arrays_;
};

}  // namespace

Pack::Pack(const Path& path) : file_(hdf5::File::open(path, kPackFormat)) {
  const JsonDocument lexicon(file_.read_text("lexicon"), path.string());
  const JsonDocument summary(file_.read_text("summary"), path.string());
  lexicon_ = Lexicon::from_json(lexicon.root());
  fingerprint_ = summary.root().at("fingerprint").string();
  if (file_size(path) > kLargestCheckedWhole) return;
  for (const std::string_view name : kSplits) PackedSplit(file_, std::string(name)).check_whole();
}

std::unique_ptr<Dataset> Pack::split(std::string_view name) const {
  if (std::ranges::find(kSplits, name) == kSplits.end())
    refuse("the split must be train, valid or test, not {}", quote(name));
  return std::make_unique<PackedSplit>(file_, std::string(name));
}

}  // namespace polymath
