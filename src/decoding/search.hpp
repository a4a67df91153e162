#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/settings.hpp"
#include "samples/answer.hpp"

namespace polymath {

class Decoder;
struct SpecialTokens;

struct SearchSettings {
  int64_t beam = 1;   ///< 1 is greedy search
  int64_t draws = 0;  ///< if any, the answer is the one of so many random ones that agrees best with the rest
  double temperature = 0.7;  ///< of those draws
  int64_t max_words = 0;     ///< 0 stands for all that the model was trained to write; see `for_responses_of`
  int64_t min_words = 0;
  double repeat_penalty = 0;   ///< taken off the log-probability of a token that the hypothesis has already
  bool length_average = true;  ///< whether finished hypotheses compete by their mean log-probability
  bool allow_unknown = false;  ///< whether an answer may hold <unk>
  int64_t batch = 32;          ///< samples searched at once on a rank

  void declare(Settings& settings);

  /// As a search takes them, for a model that was trained on responses of up to so many tokens.
  SearchSettings for_responses_of(int64_t tokens) const;
};

struct Hypothesis {
  std::vector<int64_t> ids;  ///< without the stop token
  std::vector<OutputToken> tokens;
  double score = 0;
  bool stopped = false;  ///< by a stop token, and not by `max_words`

  int64_t last_id(const SpecialTokens& special) const;
  /// With `id` chosen next in the decoder's `row`.
  void extend(const Decoder& decoder, const SpecialTokens& special, int64_t row, int64_t id);
  bool is_finished(const SearchSettings& settings) const {
    return stopped || std::ssize(ids) >= settings.max_words;
  }
};

/// Changes the log-probabilities of the next token as the settings ask.
void constrain(const Hypothesis& hypothesis, const SpecialTokens& special, const SearchSettings& settings,
               std::span<float> next);

/// The best answer to each of the decoder's samples, by consensus if there are draws and no wider beam. A
/// sample's beam narrows by one for each hypothesis that ends, so a beam of one is greedy search, and one
/// wide enough is exhaustive.
std::vector<Hypothesis> search(Decoder& decoder, int64_t samples, const SearchSettings& settings);

}  // namespace polymath
