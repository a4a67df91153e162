#include "importers/source.hpp"

#include <memory>

#include "common/errors.hpp"
#include "importers/archive.hpp"

namespace polymath {
namespace fs = std::filesystem;
namespace {

constexpr size_t kDeepestArchive = 4;

/// Version control's folders, and the metadata files that macOS adds to archives.
bool is_hidden(const Path& relative) {
  return std::ranges::any_of(relative, [](const Path& part) {
    return part == "__MACOSX" || (part.native().starts_with('.') && part != "." && part != "..");
  });
}

bool lies_in(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

Member on_disk(const Path& file) { return {file, fs::absolute(file).lexically_normal(), file}; }

std::string contents_of(const Member& member) {
  if (member.entries.empty()) {
    std::error_code unknown;
    if (const auto size = fs::file_size(member.file, unknown); !unknown && size > kLargestMember) {
      refuse("{}: larger than the limit of {} MiB", member.path.string(), kLargestMember >> 20U);
    }
    return read_file(member.file, kLargestMember);
  }
  auto archive = std::make_unique<ArchiveStream>(member.file);
  Path path = member.file;
  for (size_t depth = 0;; ++depth) {
    for (size_t entry = 0; entry < member.entries[depth]; ++entry) archive->next();
    path /= archive->next().value_or("");
    if (depth + 1 == member.entries.size()) return archive->read();
    archive = std::make_unique<ArchiveStream>(archive->read(), path.string());
  }
}

}  // namespace

std::string Member::folder() const {
  const std::string holder = fs::absolute(path).lexically_normal().parent_path().filename().string();
  const std::string stem(archive_stem(holder).value_or(holder));
  // An archive such as test.json.zip only wraps its file.
  return stem == name() ? unpacked.parent_path().filename().string() : stem;
}

Source::Source(const Path& root, Report& report) : root_(root), report_(report) {
  if (std::error_code unknown; fs::is_directory(root, unknown)) {
    std::set<Path> visited;
    add_folder(root, visited);
  } else if (root.extension() == ".json" || root.extension() == ".txt") {
    open_input(root);
    members_.push_back(on_disk(root));
  } else {
    ArchiveStream archive(root);
    add_contents(on_disk(root), archive);
  }
  std::ranges::sort(members_, {}, &Member::path);
}

void Source::add_folder(const Path& folder, std::set<Path>& visited) {
  // Links may lead in a circle.
  if (!visited.insert(fs::canonical(folder)).second) return;
  std::error_code error;
  const std::set<Path> paths(fs::directory_iterator(folder, error), {});
  if (error) faults_.push_back({on_disk(folder).unpacked, folder.string() + ": " + error.message()});
  for (const Path& path : paths) {
    if (is_hidden(path.filename())) continue;
    if (fs::is_directory(path, error)) {
      add_folder(path, visited);
    } else if (!fs::is_other(path, error)) {
      add(on_disk(path), nullptr);
    }
  }
}

void Source::add(const Member& member, ArchiveStream* holder) {
  if (!archive_stem(member.name())) {
    members_.push_back(member);
    return;
  }
  try {
    if (member.entries.size() == kDeepestArchive) {
      refuse("{}: archives are nested deeper than the limit of {}", member.path.string(), kDeepestArchive);
    }
    ArchiveStream archive =
        holder != nullptr ? ArchiveStream(holder->read(), member.path.string()) : ArchiveStream(member.file);
    add_contents(member, archive);
  } catch (const InputError& error) {
    // It matters only if it turns out to belong to the corpus.
    faults_.push_back({member.unpacked, error.what()});
  }
}

void Source::add_contents(const Member& member, ArchiveStream& archive) {
  for (size_t entry = 0; const auto name = archive.next(); ++entry) {
    if (is_hidden(*name)) continue;
    Member inner{member.path / *name, member.unpacked.parent_path() / *name, member.file, member.entries};
    inner.entries.push_back(entry);
    add(inner, &archive);
  }
}

std::vector<Member> Source::find(const std::function<bool(const Member&)>& wanted) const {
  std::vector<Member> found;
  std::ranges::copy_if(members_, std::back_inserter(found), [&](const Member& member) {
    const auto is_unpacked_copy = [&](const Member& other) {
      return other.entries.size() < member.entries.size() && other.unpacked == member.unpacked &&
             wanted(other);
    };
    return wanted(member) && std::ranges::none_of(members_, is_unpacked_copy);
  });
  return found;
}

std::vector<Member> Source::named(std::string_view name) const {
  return find([&](const Member& member) { return member.name() == name; });
}

Member Source::one_of(const std::vector<Member>& candidates, std::string_view what) const {
  if (candidates.empty()) refuse_missing(what);
  const std::string first = candidates.size() > 1 ? contents_of(candidates[0]) : "";
  if (std::all_of(candidates.begin() + 1, candidates.end(),
                  [&](const Member& other) { return contents_of(other) == first; })) {
    return candidates[0];
  }
  std::string paths;
  for (const Member& candidate : candidates) paths += "\n  " + candidate.path.string();
  refuse("{}: more than one file could be {}; give the folder or archive of just one as SOURCE:{}",
         root_.string(), what, paths);
}

bool Source::for_each_named(std::span<const std::string_view> names,
                            const std::function<void(const Member&)>& visit) const {
  bool found = false;
  for (const std::string_view name : names) {
    if (const std::vector<Member> copies = named(name); !copies.empty()) {
      found = true;
      visit(one_of(copies, name));
    }
  }
  return found;
}

std::string Source::read(const Member& member) const {
  report_.file(member.path.string());
  return contents_of(member);
}

void Source::narrow_to(const Path& unpacked_folder) {
  const auto outside = [&](const auto& item) { return !lies_in(item.unpacked, unpacked_folder); };
  std::erase_if(members_, outside);
  std::erase_if(faults_, outside);
  refuse_damaged_archives();
}

void Source::refuse_damaged_archives() const {
  if (!faults_.empty()) refuse("{}", faults_[0].message);
}

void Source::refuse_missing(std::string_view what) const {
  refuse_damaged_archives();
  refuse("{}: cannot find {}", root_.string(), what);
}

}  // namespace polymath
