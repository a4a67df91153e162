#include "importers/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <clocale>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace polymath {
namespace {

constexpr size_t kBlock = 1U << 16U;

archive* new_reader() {
  archive* reader = archive_read_new();
  archive_read_support_filter_gzip(reader);
  archive_read_support_filter_bzip2(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_zstd(reader);
  // Read as a stream, a zip that is cut between two files would pass for a whole one.
  archive_read_support_format_zip_seekable(reader);
  archive_read_support_format_tar(reader);
  archive_read_support_format_7zip(reader);
  return reader;
}

/// libarchive converts names to the thread's locale, and loses those that the "C" locale cannot spell.
int read_header(archive* reader, archive_entry*& entry) {
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = uselocale(utf8);
  const int status = archive_read_next_header(reader, &entry);
  uselocale(previous);
  return status;
}

}  // namespace

std::optional<std::string_view> archive_stem(std::string_view name) {
  const std::string folded = fold_case(name);
  for (const std::string_view suffix :
       {".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".7z"}) {
    if (folded.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return std::nullopt;
}

ArchiveStream::ArchiveStream(const Path& file)
    : name_(file.string()), handle_(new_reader(), archive_read_free) {
  open_input(file);
  if (archive_read_open_filename(handle_.get(), file.c_str(), kBlock) != ARCHIVE_OK) refuse_damaged(name_);
}

ArchiveStream::ArchiveStream(std::string bytes, std::string name)
    : name_(std::move(name)), bytes_(std::move(bytes)), handle_(new_reader(), archive_read_free) {
  if (archive_read_open_memory(handle_.get(), bytes_.data(), bytes_.size()) != ARCHIVE_OK) {
    refuse_damaged(name_);
  }
}

std::optional<std::string> ArchiveStream::next() {
  while (true) {
    archive_entry* entry = nullptr;
    const int status = read_header(handle_.get(), entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) refuse_damaged(name_);
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const char* path = archive_entry_pathname(entry);
    if (path == nullptr) refuse_damaged(name_);
    member_ = Path(path).lexically_normal().relative_path().string();
    stated_size_ = archive_entry_size(entry);
    return member_;
  }
}

std::string ArchiveStream::read() {
  const std::string place = name_ + "/" + member_;
  const auto check = [&](size_t size) {
    if (size > kLargestMember) refuse("{}: larger than the limit of {} MiB", place, kLargestMember >> 20U);
  };
  check(stated_size_);
  std::string bytes;
  bytes.reserve(stated_size_);
  std::array<char, kBlock> block{};
  while (const la_ssize_t size = archive_read_data(handle_.get(), block.data(), block.size())) {
    if (size < 0) refuse_damaged(place);
    check(bytes.size() + size);
    bytes.append(block.data(), size);
  }
  return bytes;
}

void ArchiveStream::refuse_damaged(std::string_view place) const {
  const char* reason = archive_error_string(handle_.get());
  refuse("{}: cannot read the archive: {}", place, trim(reason != nullptr ? reason : "it is damaged"));
}

}  // namespace polymath
