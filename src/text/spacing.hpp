#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/json.hpp"
#include "text/counter.hpp"
#include "text/tokenizer.hpp"

namespace polymath {

using WordViews = std::span<const std::string_view>;

/// Puts white space back between words, as the training responses have it. The default for a gap is a space
/// or nothing, by the kinds of character that meet there. Rules on the words around it override that, the
/// most specific last, and a response that training saw often is repeated exactly.
class Spacing {
 public:
  /// The white space before each word, and after the last.
  std::vector<std::string_view> gaps(WordViews words, const Vocabulary& vocabulary,
                                     TokenizerKind tokenizer) const;
  bool is_frequent_response(WordViews words) const;

  void add_to(JsonObject& lexicon) const;
  static Spacing from_json(const Json& lexicon);

 private:
  friend class SpacingLearner;
  using Meeting = std::pair<int32_t, int32_t>;  ///< the kinds of character before and after a gap

  bool is_spaced(Meeting meeting) const;

  std::map<Meeting, int64_t> votes_;       ///< spaced less joined
  std::map<uint64_t, std::string> rules_;  ///< by a hash that holds no word from outside the vocabulary
};

class SpacingLearner {
 public:
  explicit SpacingLearner(TokenizerKind tokenizer) : tokenizer_(tokenizer) {}

  /// `words` are views into `response`. Dialogues are numbered as for a WordCounter.
  void add(std::string_view response, WordViews words, int64_t dialogue);
  /// A response is frequent if it stands in `min_dialogues`.
  Spacing finish(const Vocabulary& vocabulary, int64_t min_dialogues);

 private:
  static constexpr int64_t kMostResponses = 20'000;  ///< the commonest, from which the rules are learned

  TokenizerKind tokenizer_;
  Spacing spacing_;
  WordCounter responses_{kMostResponses};
};

}  // namespace polymath
