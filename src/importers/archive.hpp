#pragma once

#include <boost/core/noncopyable.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/files.hpp"

struct archive;

namespace polymath {

/// The size limit of one unpacked file. CrossWOZ's train.json, among the largest, has about 400 MB.
inline constexpr size_t kLargestMember = size_t{2} << 30U;

/// A file's name without its `.zip`, `.tar.gz` and so on, or nothing if it names no archive.
std::optional<std::string_view> archive_stem(std::string_view name);

/// Walks the regular files of a zip, tar or 7z archive in memory, and refuses a damaged one.
class ArchiveStream : boost::noncopyable {
 public:
  explicit ArchiveStream(const Path& file);
  /// An archive that was itself a member of another.
  ArchiveStream(std::string bytes, std::string name);

  /// Moves to the next file and returns its path.
  std::optional<std::string> next();
  /// The contents of that file.
  std::string read();

 private:
  [[noreturn]] void refuse_damaged(std::string_view place) const;

  std::string name_;
  std::string bytes_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
  std::string member_;
  size_t stated_size_ = 0;
};

}  // namespace polymath
