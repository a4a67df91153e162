#include "common/folders.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace polymath {
namespace fs = std::filesystem;

std::string extension_of(const Path& path) { return fold_case(path.extension().string()); }

std::vector<Path> files_in(const Path& folder, std::span<const std::string_view> extensions, Depth depth) {
  std::vector<Path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    const bool litter = name.starts_with('.') || name.starts_with("~$");
    if (litter || depth == Depth::kTop) entry.disable_recursion_pending();
    const bool wanted =
        extensions.empty() || std::ranges::find(extensions, extension_of(entry->path())) != extensions.end();
    if (wanted && !litter && !entry->is_directory()) files.push_back(entry->path());
  }
  if (error) refuse("{}: {}", folder.string(), error.message());
  std::ranges::sort(files);
  return files;
}

}  // namespace polymath
