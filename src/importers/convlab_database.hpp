#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "dialogue/dialogue.hpp"
#include "importers/source.hpp"

namespace polymath {

/// An entity of a database or of `db_results` as a flat row, with its name first.
Row convlab_row(const Json& entity);

/// The database files beside a ConvLab corpus, for those that record a dialogue state but no results.
class ConvlabDatabase {
 public:
  static constexpr size_t kMostMatches = 10;

  ConvlabDatabase(const Source& source, Report& report) : source_(&source), report_(&report) {}

  /// The first rows that meet one domain's state; none if it constrains no column.
  std::vector<Row> look_up(const Json& state);

 private:
  const std::vector<Row>& table(const std::string& domain);

  const Source* source_;
  Report* report_;
  std::map<std::string, std::vector<Row>> tables_;
};

}  // namespace polymath
