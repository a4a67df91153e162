#include "models/targets.hpp"

#include <algorithm>

#include "ops/mask.hpp"
#include "text/vocabulary.hpp"

namespace polymath {

Targets::Targets(const std::vector<Context>& batch, std::vector<std::vector<Target>> responses,
                 int64_t most_words) {
  std::vector<int64_t> owners, gold, fed, keys;
  for (int64_t sample = 0; sample < std::ssize(batch); ++sample) {
    std::vector<Target>& response = responses[sample];
    if (std::ssize(response) > most_words) {
      response.resize(most_words);
    } else {
      response.push_back({kEnd, kEnd});
    }
    const auto begin = static_cast<int32_t>(gold.size());
    for (int64_t position = 0; position < std::ssize(response); ++position) {
      owners.push_back(sample);
      gold.push_back(response[position].word);
      fed.push_back(position == 0 ? int64_t{kBegin} : response[position - 1].fed_back);
      keys.push_back(Dropout::row_key(batch[sample].sample, position));
    }
    spans.push_back({begin, static_cast<int32_t>(gold.size())});
  }
  samples = Ids(owners);
  words = Ids(gold);
  inputs = Ids(fed);
  row_keys = Ids(keys);
  timeline = Timeline(spans);
}

int64_t Targets::unknown() const { return std::ranges::count(words.values(), kUnknown); }

}  // namespace polymath
