#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "chat/citations.hpp"
#include "common/json.hpp"

// What a chat writes. No control character of users' text gets through either way.
namespace polymath {

/// An answer, and under it each row, triple or passage with what was copied from it.
std::string for_terminal(std::string_view response, const std::vector<Citation>& citations);

std::string to_json(const Citation& citation);

/// One line, in which even the control characters that JSON allows are escaped.
std::string for_pipe(const JsonObject& json);

}  // namespace polymath
