#include "checkpoints/archive.hpp"

#include <algorithm>

namespace polymath {
namespace {

constexpr hdf5::Format kFormat{"Polymath checkpoint", 2};
constexpr int64_t kChunkBytes = 1 << 20;

int64_t divide_up(int64_t total, int64_t parts) { return (total + parts - 1) / parts; }

}  // namespace

void ArchiveWriter::write() {
  StagedFile staged(path_);
  auto file = hdf5::File::create(staged, kFormat);
  for (const auto& [name, text] : archive_.texts) file.write_text(name, text);
  for (const NamedArray& array : archive_.arrays) {
    write_array(file, array);
    const std::scoped_lock lock(mutex_);
    if (!copies_.empty()) copies_[written_] = std::vector<float>();
    if (++written_ == archive_.arrays.size()) archive_.owners.clear();
  }
  file.close();
  staged.commit();
}

// A chunk at a time, so that neither the owner nor the thread that reads the pack waits long for its turn.
void ArchiveWriter::write_array(hdf5::File& file, const NamedArray& array) {
  std::unique_lock lock(mutex_);
  const int64_t rows = std::ssize(array.values) / array.columns;
  lock.unlock();
  const int64_t row_bytes = array.columns * int64_t{sizeof(float)};
  // Even chunks, since the last one is stored whole.
  const int64_t chunk_rows = divide_up(rows, divide_up(rows * row_bytes, kChunkBytes));
  hdf5::Array stored =
      file.create_array(array.name, {hdf5::Element::kFloat32, array.columns, chunk_rows * row_bytes});
  std::vector<float> chunk;
  for (int64_t row = 0; row < rows; row += chunk_rows) {
    const int64_t count = std::min(chunk_rows, rows - row);
    lock.lock();
    const auto values = array.values.subspan(row * array.columns, count * array.columns);
    chunk.assign(values.begin(), values.end());
    lock.unlock();
    stored.append(chunk.data(), count);
  }
}

void ArchiveWriter::release_buffers() {
  const std::scoped_lock lock(mutex_);
  if (!copies_.empty()) return;
  copies_.resize(archive_.arrays.size());
  for (size_t index = written_; index < copies_.size(); ++index) {
    std::span<float>& values = archive_.arrays[index].values;
    copies_[index].assign(values.begin(), values.end());
    values = copies_[index];
  }
}

ArchiveReader::ArchiveReader(const Path& path) : path_(path), file_(hdf5::File::open(path, kFormat)) {}

void ArchiveReader::fill(const NamedArray& array) const {
  const hdf5::Array stored = file_.open_array(array.name, hdf5::Element::kFloat32);
  const int64_t columns = stored.row_bytes() / int64_t{sizeof(float)};
  const int64_t rows = std::ssize(array.values) / array.columns;
  if (stored.rows() != rows || columns != array.columns) {
    refuse("{}: {} is {} by {}, and the model's is {} by {}", path_.string(), array.name, stored.rows(),
           columns, rows, array.columns);
  }
  stored.read(0, rows, array.values.data());
}

}  // namespace polymath
