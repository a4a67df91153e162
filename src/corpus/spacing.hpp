#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "common/json.hpp"
#include "corpus/encoded.hpp"

namespace polymath {

/// Where a corpus puts spaces, learned from the kinds of character that meet between its words.
class Spacing {
 public:
  void observe(const EncodedDialogue& dialogue);

  /// Joins an answer's words. A run of them that the sample's knowledge or history also has is spaced as it
  /// is there, so that a copied value stands verbatim.
  std::string join(std::span<const Said> answer, const Sample& sample) const;

  std::string to_json() const;
  static Spacing from_json(const Json& json);

 private:
  using Meeting = std::pair<int32_t, int32_t>;
  bool is_spaced(Meeting meeting) const;

  std::map<Meeting, int64_t> votes_;  ///< spaced less joined
};

}  // namespace polymath
