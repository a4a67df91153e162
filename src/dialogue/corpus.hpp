#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "dialogue/dialogue_reader.hpp"

namespace polymath {

/// Which of the user's dialogues make each split.
class Corpus {
 public:
  /// `source` is a JSON Lines file or a folder of them. Missing splits are drawn from train with `seed`.
  explicit Corpus(const Path& source, int64_t seed = 1);

  const DialogueFiles& split(std::string_view name) const;
  std::vector<Path> files() const;

 private:
  std::array<DialogueFiles, kSplits.size()> splits_;
};

}  // namespace polymath
