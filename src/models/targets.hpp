#pragma once

#include <vector>

#include "ops/ragged.hpp"
#include "samples/context.hpp"

namespace polymath {

/// The gold responses of a batch, a row for each word that a decoder is to predict.
struct Targets {
  /// Ids in the model's own numbering.
  struct Target {
    int64_t word;
    int64_t fed_back;  ///< the next step's input
  };

  Targets() = default;
  /// Adds the end mark. A response of more than `most_words` is cut there, and gets none.
  Targets(const std::vector<Context>& batch, std::vector<std::vector<Target>> responses, int64_t most_words);

  int64_t size() const { return words.size(); }
  int64_t unknown() const;

  std::vector<Span> spans;  ///< of each sample
  Ids samples;              ///< of each row
  Ids words;
  Ids inputs;  ///< kBegin, then what each word feeds back
  Ids row_keys;
  Timeline timeline;
};

}  // namespace polymath
