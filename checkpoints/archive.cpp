#include "checkpoints/archive.hpp"

#include <algorithm>

namespace polymath {
namespace {

constexpr hdf5::Format kFormat{"Polymath checkpoint", 1};
constexpr int64_t kChunkBytes = 1 << 20;

int64_t divide_up(int64_t total, int64_t parts) { return (total + parts - 1) / parts; }

void write_array(hdf5::File& file, const NamedArray& array) {
  const int64_t rows = std::ssize(array.values) / array.columns;
  const int64_t row_bytes = array.columns * int64_t{sizeof(float)};
  // Even chunks, since the last one is stored whole.
  const int64_t chunk_rows = divide_up(rows, divide_up(rows * row_bytes, kChunkBytes));
  hdf5::Array stored =
      file.create_array(array.name, {hdf5::Element::kFloat32, array.columns, chunk_rows * row_bytes});
  // A chunk at a time, so that the thread that reads the pack gets its turns at the library.
  for (int64_t row = 0; row < rows; row += chunk_rows) {
    stored.append(&array.values[row * array.columns], std::min(chunk_rows, rows - row));
  }
}

}  // namespace

void write_archive(const Path& path, const Archive& archive) {
  StagedFile staged(path);
  auto file = hdf5::File::create(staged, kFormat);
  for (const auto& [name, text] : archive.texts) file.write_text(name, text);
  for (const NamedArray& array : archive.arrays) write_array(file, array);
  file.close();
  staged.commit();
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
