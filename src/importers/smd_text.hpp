#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/json.hpp"

namespace polymath {

/// Spells SMD's text as GLMP's files do. docs/corpora.md states the rules.
class SmdSpelling {
 public:
  using Words = std::vector<std::string>;

  /// Takes its entities from the `possible_values` of a ConvLab ontology.
  explicit SmdSpelling(const Json& ontology);

  /// In lower case, with each entity as one word.
  Words words_of(std::string_view text) const;
  /// Each once, in order.
  Words entities_among(const Words& words) const;

 private:
  void add(std::string_view value);

  std::map<Words, std::string> entity_by_mention_;
  std::set<std::string> entities_;
  size_t longest_mention_ = 0;
};

}  // namespace polymath
