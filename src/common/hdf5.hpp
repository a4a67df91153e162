#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "common/errors.hpp"
#include "common/files.hpp"

// The part of HDF5 that packs and checkpoints share: named arrays of rows, every byte under a checksum, read
// without file locks. Calls from several threads take turns, since most builds of the library need that.
namespace polymath::hdf5 {

/// Unreadable, as opposed to being of a version that we do not know.
class DamagedFile : public InputError {
 public:
  using InputError::InputError;
};

enum class Element : uint8_t { kByte, kInt32, kInt64, kFloat32 };

/// What a file says it is.
struct Format {
  std::string_view name;
  int64_t version;
};

struct Layout {
  Element element;
  int64_t columns = 1;
  int64_t chunk_bytes = 1 << 20;  ///< the least that a read has to fetch and check
};

struct Handle;

class Array {
 public:
  int64_t rows() const { return rows_; }
  int64_t row_bytes() const { return row_bytes_; }
  void append(const void* data, int64_t count);
  void read(int64_t first, int64_t count, void* data) const;

 private:
  friend class File;
  Array(std::shared_ptr<Handle> handle, Element element);

  std::shared_ptr<Handle> handle_;
  Element element_;
  int64_t rows_ = 0;
  int64_t columns_ = 1;
  int64_t row_bytes_ = 0;
};

class File {
 public:
  static File create(const StagedFile& staged, Format format);
  /// Refuses a damaged file, another format and a later version.
  static File open(const Path& path, Format format);

  /// Whether the file opens as that format.
  static bool is_of(const Path& path, Format format);

  /// Where it lies, or will.
  const Path& folder() const { return folder_; }
  /// Of a file that was opened.
  int64_t version() const { return version_; }

  /// At its top level.
  bool has(const std::string& name) const;
  /// Groups are made as the name needs them.
  Array create_array(const std::string& name, const Layout& layout);
  Array open_array(const std::string& name, Element element) const;
  void write_text(const std::string& name, std::string_view text);
  std::string read_text(const std::string& name) const;
  /// Reports a failure to write what is still cached, as a destructor could not. Drop the arrays first.
  void close();

 private:
  explicit File(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

  std::shared_ptr<Handle> handle_;
  Path folder_;
  int64_t version_ = 0;
};

}  // namespace polymath::hdf5
