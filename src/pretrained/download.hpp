#pragma once

#include <map>
#include <string>

#include "common/files.hpp"

namespace polymath {

struct Download {
  std::string failure;  ///< why there was no whole answer, if there was none
  long status = 0;      // NOLINT(google-runtime-int): as libcurl has it
  /// By lower-case name. Of the same header in several redirects, the first.
  std::map<std::string, std::string> headers;
};

/// Appends to `file` what it lacks of `url`, and shows the progress. The token goes to no other host.
Download download(const std::string& url, const std::string& token, const Path& file,
                  const std::string& label);

/// For one part of a URL's path.
std::string percent_encoded(std::string_view text);

}  // namespace polymath
