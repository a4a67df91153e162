#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/json.hpp"
#include "dialogue/dialogue.hpp"
#include "importers/output.hpp"
#include "importers/report.hpp"
#include "importers/source.hpp"

namespace polymath {

using RecordVisitor = std::function<void(const Json& record, const std::string& place)>;

/// Visits the items of a file that is one JSON list, or the members of one that is an object. Only one at a
/// time is parsed, since the tree of a whole corpus would take gigabytes.
void for_each_record(std::string_view text, const Member& member, JsonKind kind, const RecordVisitor& visit);

/// A speaker, given the corpus's names for the two.
Role role_of(const Json& json, std::string_view user, std::string_view assistant);

/// Respells a list or dictionary that Python printed as JSON. What is malformed stays so, for the parser.
std::string python_to_json(std::string_view literal);

// One function for each format, in the file of its name. docs/corpora.md states their rules.
void import_demo(Output& output);
void import_kdconv(Source& source, Output& output, Report& report);
void import_crosswoz(Source& source, Output& output, Report& report);
void import_crosswoz_open(Source& source, Output& output, Report& report);
void import_risawoz(Source& source, Output& output, Report& report);
void import_glmp(Source& source, Output& output, Report& report);
void import_convlab(Source& source, Output& output, Report& report);
void import_smd(Source& source, Output& output, Report& report);

}  // namespace polymath
