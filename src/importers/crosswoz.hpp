#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "dialogue/dialogue.hpp"
#include "importers/source.hpp"

namespace polymath {

/// CrossWOZ's tables, which its own release and ConvLab's copy both refer to by name.
class CrosswozDatabase {
 public:
  struct Result {
    std::string table;
    Row row;
  };

  explicit CrosswozDatabase(const Source& source);

  /// The row that a wizard selected, with its lists cut to the items that the transcript mentions.
  std::optional<Result> select(std::string_view domain, std::string_view selected,
                               std::string_view transcript) const;
  /// In the database's order. A table has its domain's name, which is what the dialogues call it.
  std::vector<Table> all_tables() const;

 private:
  std::map<std::string, std::vector<Row>> tables_;
  std::map<std::string, std::map<std::string, size_t>> rows_by_name_;
  std::set<std::string> list_columns_;
};

}  // namespace polymath
