#include "common/hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <mutex>

namespace polymath::hdf5 {
namespace {

/// Holds the library for the calling thread.
class Turn {
 public:
  Turn() : lock_(mutex()) {
    // The library's own exit handler crashes on a file that a full disk kept from closing.
    [[maybe_unused]] static const herr_t kOnce = H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }

 private:
  static std::recursive_mutex& mutex() {
    static std::recursive_mutex library;
    return library;
  }
  std::scoped_lock<std::recursive_mutex> lock_;
};

/// The innermost cause of the last failure.
std::string last_cause() {
  std::string cause = "unknown cause";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  // A failed system call comes with a dump of its arguments, of which only the error is news.
  constexpr std::string_view kLead = "error message = '";
  const size_t lead = cause.find(kLead);
  if (lead == std::string::npos) return cause;
  const size_t begin = lead + kLead.size();
  return cause.substr(begin, cause.find('\'', begin) - begin);
}

hid_t type_of(Element element) {
  return std::array{H5T_NATIVE_UINT8, H5T_NATIVE_INT32, H5T_NATIVE_INT64,
                    H5T_NATIVE_FLOAT}[static_cast<size_t>(element)];
}

}  // namespace

/// Owns an identifier, and knows how to word a failure of its file.
struct Handle : boost::noncopyable {
  struct Subject {
    std::string file;
    std::string_view format;
    bool writing;
  };

  Handle(Subject of, hid_t identifier) : subject(std::move(of)), id(check(identifier)) {}
  ~Handle() {
    const Turn turn;
    if (id >= 0 && !(subject.writing && write_failed)) H5Idec_ref(id);
  }

  template <class Result>
  Result check(Result result) const {
    if (result >= 0) return result;
    if (subject.writing) {
      write_failed = true;
      fail("cannot write {}: {}", subject.file, last_cause());
    }
    throw DamagedFile(
        fmt::format("{}: is damaged, or is no {}: {}", subject.file, subject.format, last_cause()));
  }
  Handle own(hid_t identifier) const { return {subject, identifier}; }

  Subject subject;
  hid_t id;
  /// The library corrupts its heap when it closes a file that it could not write, so that stays open.
  static inline bool write_failed = false;
};

namespace {

Handle file_access(const Handle::Subject& subject) { return {subject, H5Pcreate(H5P_FILE_ACCESS)}; }

void configure(const Handle& access) {
  // Lustre and NFS refuse locks; files are renamed into place and never changed, so none is needed.
  access.check(H5Pset_file_locking(access.id, false, true));
  // From this version on, metadata has checksums too.
  access.check(H5Pset_libver_bounds(access.id, H5F_LIBVER_V110, H5F_LIBVER_V110));
  access.check(H5Pset_cache(access.id, 0, 61, 1U << 17U, 1));
}

/// Calls `transfer(memory, file)` with the two spaces of some rows.
template <class Transfer>
void with_rows(const Handle& array, int64_t first, int64_t count, int64_t columns, Transfer transfer) {
  const std::array<hsize_t, 2> start = {static_cast<hsize_t>(first), 0};
  const std::array<hsize_t, 2> shape = {static_cast<hsize_t>(count), static_cast<hsize_t>(columns)};
  const Handle file = array.own(H5Dget_space(array.id));
  const Handle memory = array.own(H5Screate_simple(columns == 1 ? 1 : 2, shape.data(), nullptr));
  array.check(H5Sselect_hyperslab(file.id, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr));
  array.check(transfer(memory.id, file.id));
}

std::string version_attribute(Format format) {
  std::string name = fmt::format("{} version", format.name);
  std::ranges::transform(name, name.begin(),
                         [](char letter) { return letter == ' ' ? '_' : std::tolower(letter); });
  return name;
}

}  // namespace

Array::Array(std::shared_ptr<Handle> handle, Element element)
    : handle_(std::move(handle)), element_(element) {
  const Handle space = handle_->own(H5Dget_space(handle_->id));
  std::array<hsize_t, H5S_MAX_RANK> shape = {0, 1};
  handle_->check(H5Sget_simple_extent_dims(space.id, shape.data(), nullptr));
  rows_ = static_cast<int64_t>(shape[0]);
  columns_ = static_cast<int64_t>(shape[1]);
  row_bytes_ = columns_ * static_cast<int64_t>(H5Tget_size(type_of(element)));
}

void Array::append(const void* data, int64_t count) {
  if (count == 0) return;
  const Turn turn;
  const std::array<hsize_t, 2> shape = {static_cast<hsize_t>(rows_ + count), static_cast<hsize_t>(columns_)};
  handle_->check(H5Dset_extent(handle_->id, shape.data()));
  with_rows(*handle_, rows_, count, columns_, [&](hid_t memory, hid_t file) {
    return H5Dwrite(handle_->id, type_of(element_), memory, file, H5P_DEFAULT, data);
  });
  // Otherwise a failure to write the last chunk would surface in a destructor, unseen.
  handle_->check(H5Dflush(handle_->id));
  rows_ += count;
}

void Array::read(int64_t first, int64_t count, void* data) const {
  if (count == 0) return;
  const Turn turn;
  with_rows(*handle_, first, count, columns_, [&](hid_t memory, hid_t file) {
    return H5Dread(handle_->id, type_of(element_), memory, file, H5P_DEFAULT, data);
  });
}

File File::create(const StagedFile& staged, Format format) {
  const Turn turn;
  const Handle access = file_access({staged.target().string(), format.name, true});
  configure(access);
  File file(std::make_shared<Handle>(
      access.subject, H5Fcreate(staged.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id)));
  file.folder_ = staged.target().parent_path();
  const Handle scalar = access.own(H5Screate(H5S_SCALAR));
  const Handle version = access.own(H5Acreate2(file.handle_->id, version_attribute(format).c_str(),
                                               H5T_NATIVE_INT64, scalar.id, H5P_DEFAULT, H5P_DEFAULT));
  access.check(H5Awrite(version.id, H5T_NATIVE_INT64, &format.version));
  return file;
}

File File::open(const Path& path, Format format) {
  open_input(path);
  const Turn turn;
  const Handle access = file_access({path.string(), format.name, false});
  configure(access);
  File file(std::make_shared<Handle>(access.subject, H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id)));
  const Handle attribute =
      access.own(H5Aopen(file.handle_->id, version_attribute(format).c_str(), H5P_DEFAULT));
  file.folder_ = absolute(path).parent_path();
  int64_t& version = file.version_;
  access.check(H5Aread(attribute.id, H5T_NATIVE_INT64, &version));
  if (version < 1 || version > format.version) {
    refuse("{}: is a {} of version {}, and this release reads up to version {}", path.string(), format.name,
           version, format.version);
  }
  return file;
}

bool File::is_of(const Path& path, Format format) {
  try {
    open(path, format);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

Array File::create_array(const std::string& name, const Layout& layout) {
  const Turn turn;
  const int rank = layout.columns == 1 ? 1 : 2;
  const auto columns = static_cast<hsize_t>(layout.columns);
  const hsize_t chunk_rows = layout.chunk_bytes / (columns * H5Tget_size(type_of(layout.element)));
  const std::array<hsize_t, 2> empty = {0, columns};
  const std::array<hsize_t, 2> largest = {H5S_UNLIMITED, columns};
  const std::array<hsize_t, 2> chunk = {std::max<hsize_t>(1, chunk_rows), columns};

  const Handle space = handle_->own(H5Screate_simple(rank, empty.data(), largest.data()));
  const Handle link = handle_->own(H5Pcreate(H5P_LINK_CREATE));
  const Handle storage = handle_->own(H5Pcreate(H5P_DATASET_CREATE));
  handle_->check(H5Pset_create_intermediate_group(link.id, 1));
  handle_->check(H5Pset_chunk(storage.id, rank, chunk.data()));
  handle_->check(H5Pset_fletcher32(storage.id));
  handle_->check(H5Pset_obj_track_times(storage.id, false));
  const hid_t id = H5Dcreate2(handle_->id, name.c_str(), type_of(layout.element), space.id, link.id,
                              storage.id, H5P_DEFAULT);
  return {std::make_shared<Handle>(handle_->subject, id), layout.element};
}

bool File::has(const std::string& name) const {
  const Turn turn;
  return H5Lexists(handle_->id, name.c_str(), H5P_DEFAULT) > 0;
}

Array File::open_array(const std::string& name, Element element) const {
  const Turn turn;
  return {std::make_shared<Handle>(handle_->subject, H5Dopen2(handle_->id, name.c_str(), H5P_DEFAULT)),
          element};
}

// As bytes, since HDF5 keeps variable-length strings outside any checksum.
void File::write_text(const std::string& name, std::string_view text) {
  const int64_t size = std::ssize(text);
  create_array(name, {.element = Element::kByte, .chunk_bytes = std::min<int64_t>(size, 1 << 20)})
      .append(text.data(), size);
}

std::string File::read_text(const std::string& name) const {
  const Array array = open_array(name, Element::kByte);
  std::string text(array.rows() * array.row_bytes(), '\0');
  array.read(0, array.rows(), text.data());
  return text;
}

void File::close() {
  const Turn turn;
  handle_->check(H5Fflush(handle_->id, H5F_SCOPE_LOCAL));
  handle_->check(H5Fclose(std::exchange(handle_->id, H5I_INVALID_HID)));
}

}  // namespace polymath::hdf5
