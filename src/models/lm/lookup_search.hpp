#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace polymath::lm {

class LanguageModel;

struct LookupRequest {
  std::string prompt;
  /// The grammar: whether a text is a lookup or, unless `is_whole`, the beginning of one.
  std::function<bool(std::string_view text, bool is_whole)> allows;
};

struct WrittenLookup {
  std::string text;
  /// Among all that the model could write. What the grammar forbids is not shared out, so a model that wants
  /// something else is not sure.
  double probability;
};

/// For each request, every lookup with a probability of at least `floor`, the likeliest first.
std::vector<std::vector<WrittenLookup>> write_lookups(const LanguageModel& model,
                                                      std::span<const LookupRequest> requests, double floor);

}  // namespace polymath::lm
