#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "common/settings.hpp"

namespace polymath {

struct SearchSettings {
  int64_t beam = 1;          ///< 1 is greedy search
  int64_t draws = 0;         ///< if positive, the answer is the consensus of this many sampled ones
  double temperature = 0.7;  ///< of those draws
  int64_t max_words = 0;     ///< 0 is the default of `for_responses_of`
  int64_t min_words = 0;
  double repeat_penalty = 0;   ///< taken off the log-probability of a token that the hypothesis has already
  bool length_average = true;  ///< whether finished hypotheses compete by their mean log-probability
  bool allow_unknown = false;  ///< whether an answer may hold <unk>
  int64_t batch = 32;          ///< samples searched at once on a rank

  std::string check = "chat";  ///< where the last check applies: or "always", or "never"
  double confidence = 0.5;     ///< below which a lookup's answer is not given
  double relevance = 15;       ///< below which a sentence is not quoted
  std::string encoder = "sentence-transformers/all-MiniLM-L6-v2";
  std::string judge = "cross-encoder/qnli-electra-base";

  /// With `max_words` resolved for a model that was trained on responses of up to so many tokens.
  SearchSettings for_responses_of(int64_t tokens) const {
    constexpr int64_t kLeastDefault = 64;
    SearchSettings settings = *this;
    // One more, so that the longest response still reaches its stop token.
    if (max_words == 0) settings.max_words = std::max(kLeastDefault, tokens + 1);
    return settings;
  }

  void declare(Settings& settings) {
    settings.add("search.beam", beam).within(1, 1000).may_change_on_resume();
    settings.add("search.draws", draws).within(0, 1000).may_change_on_resume();
    settings.add("search.temperature", temperature).within(0.01, 100).may_change_on_resume();
    settings.add("search.max_words", max_words).within(0, 4096).may_change_on_resume();
    settings.add("search.min_words", min_words).within(0, 4096).may_change_on_resume();
    settings.add("search.repeat_penalty", repeat_penalty).within(0, 1e9).may_change_on_resume();
    settings.add("search.length_average", length_average).may_change_on_resume();
    settings.add("search.allow_unknown", allow_unknown).may_change_on_resume();
    settings.add("search.batch", batch).within(1, 65'536).may_change_on_resume();
    settings.add("search.check", check).one_of({"chat", "always", "never"}).may_change_on_resume();
    settings.add("search.confidence", confidence).within(0, 1).may_change_on_resume();
    settings.add("search.relevance", relevance).within(-100, 100).may_change_on_resume();
    settings.add("search.encoder", encoder).may_change_on_resume();
    settings.add("search.judge", judge).may_change_on_resume();
  }
};

}  // namespace polymath
