#pragma once

#include <cstdint>
#include <vector>

#include "decoding/search_settings.hpp"
#include "samples/answer.hpp"

namespace polymath {

class Decoder;

struct Hypothesis {
  std::vector<int64_t> ids;  ///< without the stop token
  std::vector<OutputToken> tokens;
  double score = 0;
  bool stopped = false;  ///< by a stop token, and not by `max_words`
};

struct SampledAnswer {
  Hypothesis hypothesis;
  int64_t times = 1;
};

/// The distinct answers among `settings.draws` random ones, for each of the decoder's samples. The draws
/// depend on nothing but the probabilities.
std::vector<std::vector<SampledAnswer>> draw_answers(Decoder& decoder, int64_t samples,
                                                     const SearchSettings& settings);

/// The best answer to each of the decoder's samples, by consensus if there are draws and no wider beam. A
/// sample's beam narrows by one for each hypothesis that ends, so a beam of one is greedy search, and one
/// wide enough is exhaustive.
std::vector<Hypothesis> search(Decoder& decoder, int64_t samples, const SearchSettings& settings);

}  // namespace polymath
