#pragma once

#include <map>
#include <string>
#include <vector>

#include "lookup/desk.hpp"

namespace polymath::drills {

/// Something that can be asked about a row: a column, or one that the table lacks.
struct Topic {
  std::string name;  ///< as a lookup has it
  std::string link;  ///< if the lookup must say which link leads to it
  lookup::Route route{};
  lookup::Type type = lookup::Type::kText;
  std::string meaning;  ///< whose wordings it takes, if any
  /// Words of its heading that tell it from other columns of that meaning: "weekly" of "weekly rate".
  std::vector<std::string> qualifiers;
  std::vector<std::string> rivals;  ///< those of the other columns
  bool needs_qualifier = false;     ///< as the meaning's own wordings go to another column
  /// That meaning's, less the lines that an earlier column has taken.
  std::map<std::string, std::vector<std::string>, std::less<>> wordings;

  bool is_real() const { return route.column != nullptr; }
};

/// What drills can ask of one collection. The desk must outlive it.
struct Topics {
  Topics(const lookup::Desk& desk, const lookup::Collection& of);

  const lookup::Collection& collection;
  std::vector<Topic> own, linked;
  std::vector<Topic> absent, foreign;  ///< the meanings that it lacks: common ones, and those of other trades
  std::vector<const lookup::Column*> paged;  ///< columns whose values have documents
};

}  // namespace polymath::drills
