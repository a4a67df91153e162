#pragma once

#include <cstdint>
#include <map>
#include <memory>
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

/// Writes beside the path, flushes and renames: the file is whole or absent.
void write_archive(const Path& path, const Archive& archive);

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
