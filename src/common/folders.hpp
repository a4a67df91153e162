#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"

namespace polymath {

/// With its dot, in lower case.
std::string extension_of(const Path& path);

enum class Depth : bool { kTop, kAll };

/// A folder's files with one of these extensions, or with any if none is given, sorted. What file managers
/// and editors leave behind, such as
/// `._prices.csv` and `~$prices.csv`, is passed over.
std::vector<Path> files_in(const Path& folder, std::span<const std::string_view> extensions, Depth depth);

}  // namespace polymath
