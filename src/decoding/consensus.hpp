#pragma once

#include <vector>

#include "decoding/search.hpp"

// Minimum Bayes risk decoding. The likeliest answer is often a short and evasive one, since the many ways to
// phrase the right one split its probability; what random answers agree on is a better guide.
namespace polymath {

/// The answer that shares the most n-grams and facts with the others, on average. There is at least one.
const Hypothesis& consensus_of(const std::vector<SampledAnswer>& answers);

}  // namespace polymath
