#pragma once

#include <functional>
#include <string>

#include "common/json.hpp"
#include "importers/source.hpp"

namespace polymath {

using RecordVisitor = std::function<void(const Json& record, const std::string& place)>;

/// Visits the items of a file that is one JSON list, or the members of one that is an object. Only one at a
/// time is parsed, since the tree of a whole corpus would take gigabytes.
void for_each_record(std::string_view text, const Member& member, JsonKind kind, const RecordVisitor& visit);

}  // namespace polymath
