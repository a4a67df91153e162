#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "common/hdf5.hpp"

namespace polymath {

/// Floats that someone else owns.
struct NamedArray {
  std::string name;
  int64_t columns;
  std::span<float> values;
};

/// What a checkpoint or a model file holds. docs/formats.md lists the names.
struct Archive {
  std::map<std::string, std::string> texts;
  std::vector<NamedArray> arrays;
  std::vector<std::shared_ptr<void>> owners;  ///< keep the arrays alive
};

/// Writes an archive straight from its owner's memory, for as long as the owner leaves that alone.
class ArchiveWriter {
 public:
  ArchiveWriter(Path path, Archive archive) : path_(std::move(path)), archive_(std::move(archive)) {}

  /// Beside the path, then flushed and renamed: the file is whole or absent.
  void write();
  /// Copies the arrays not yet written, so that the owner may change its own. Any thread may call it.
  void release_buffers();

 private:
  void write_array(hdf5::File& file, const NamedArray& array);

  Path path_;
  Archive archive_;
  std::mutex mutex_;
  size_t written_ = 0;  ///< arrays
  std::vector<std::vector<float>> copies_;
};

/// Throws hdf5::DamagedFile for any byte that fails its checksum.
class ArchiveReader {
 public:
  explicit ArchiveReader(const Path& path);

  const Path& path() const { return path_; }
  std::string text(const std::string& name) const { return file_.read_text(name); }
  void fill(const NamedArray& array) const;

 private:
  Path path_;
  hdf5::File file_;
};

}  // namespace polymath
