#pragma once

#include <functional>

#include "common/json.hpp"

namespace polymath {

/// Hands over each item of the list or object that a file holds, with the line that it starts on, and keeps
/// only that one in memory.
void stream_json_items(const Path& file,
                       const std::function<void(const JsonValue& item, int64_t line)>& take);

}  // namespace polymath
