#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "decoding/search_settings.hpp"
#include "samples/answer.hpp"

namespace polymath {

class Decoder;
struct SpecialTokens;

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
