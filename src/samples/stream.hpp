#pragma once

#include <cstdint>
#include <functional>

#include "dialogue/dialogue_reader.hpp"
#include "samples/encoder.hpp"

namespace polymath {

/// How many of the responses' entities their samples' knowledge holds. They are a turn's `entities` if it has
/// any, and otherwise the table values and ends of triples that it says.
struct Coverage {
  int64_t entities = 0;
  int64_t found = 0;

  static Coverage of(const EncodedDialogue& dialogue, const Encoding& encoding);
};

struct StreamSummary {
  int64_t dialogues = 0;
  int64_t samples = 0;
  int64_t without_samples = 0;  ///< dialogues
  bool oracle = false;
  Coverage coverage;
};

/// Encodes dialogues on several cores and streams them in order. Refuses a repeated id or an empty split.
StreamSummary encode_file(const DialogueFiles& files, const Encoding& encoding,
                          const std::function<void(EncodedDialogue&)>& take);

}  // namespace polymath
