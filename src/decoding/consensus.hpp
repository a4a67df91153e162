#pragma once

#include <vector>

#include "decoding/search.hpp"

// Minimum Bayes risk decoding. The likeliest answer is often a short and evasive one, since the many ways to
// say the right thing share their probability out; what random answers agree on is a better guide.
namespace polymath {

struct SampledAnswer {
  Hypothesis hypothesis;
  int64_t times = 1;
};

/// The distinct answers among `settings.draws` random ones, for each of the decoder's samples. The draws
/// depend on nothing but the probabilities.
std::vector<std::vector<SampledAnswer>> draw_answers(Decoder& decoder, int64_t samples,
                                                     const SearchSettings& settings);

/// The answer that shares the most n-grams and facts with the others, on average. There is at least one.
const Hypothesis& consensus_of(const std::vector<SampledAnswer>& answers);

}  // namespace polymath
