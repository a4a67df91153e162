#pragma once

#include <cstdint>
#include <functional>

#include "dialogue/dialogue_reader.hpp"
#include "samples/coverage.hpp"

namespace polymath {

struct StreamSummary {
  int64_t dialogues = 0;
  int64_t samples = 0;
  int64_t without_samples = 0;  ///< dialogues
  bool oracle = false;
  Coverage coverage;
};

/// Encodes a JSON Lines file on several cores, and hands over its dialogues in order. Refuses a repeated id,
/// and a file without a sample.
StreamSummary encode_file(const DialogueFiles& files, const Encoding& encoding,
                          const std::function<void(EncodedDialogue&)>& take);

}  // namespace polymath
