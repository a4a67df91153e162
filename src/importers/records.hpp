#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/json.hpp"
#include "dialogue/dialogue.hpp"
#include "importers/source.hpp"

// Parsing that the importers share.
namespace polymath {

using RecordVisitor = std::function<void(const Json& record, const std::string& place)>;

/// Visits the items of a file that is one JSON list, or the members of one that is an object. Only one at a
/// time is parsed, since the tree of a whole corpus would take gigabytes.
void for_each_record(std::string_view text, const Member& member, JsonKind kind, const RecordVisitor& visit);

/// A speaker, given the corpus's names for the two.
Role role_of(const Json& json, std::string_view user, std::string_view assistant);

}  // namespace polymath
