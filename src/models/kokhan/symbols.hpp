#pragma once

#include <algorithm>
#include <cstdint>

#include "samples/lexicon.hpp"

namespace polymath::kokhan {

/// The rows of the one embedding table: words, then tags, then the marks that only inputs use. A sketch is
/// made of the first two.
class Symbols {
 public:
  explicit Symbols(Lexicon lexicon) : lexicon_(std::move(lexicon)) {}

  const Lexicon& lexicon() const { return lexicon_; }

  int64_t word(std::string_view spelling) const { return lexicon_.words.id(spelling); }
  int64_t tag(std::string_view name) const { return first_tag() + lexicon_.tags.id(name); }
  int64_t table(std::string_view name) const { return end_of_tags() + lexicon_.tables.id(name); }
  int64_t speaker(Role speaker) const { return first_speaker() + static_cast<int64_t>(speaker); }
  /// Counted back from the turn to be answered.
  int64_t turn(int64_t ago) const { return first_speaker() + kSpeakers + std::min(ago, kTurns - 1); }
  /// Within its turn.
  int64_t position(int64_t index) const { return size() - kPositions + std::min(index, kPositions - 1); }

  int64_t first_tag() const { return lexicon_.words.size(); }
  int64_t end_of_tags() const { return first_tag() + lexicon_.tags.size(); }
  int64_t size() const { return first_speaker() + kSpeakers + kTurns + kPositions; }

 private:
  static constexpr int64_t kSpeakers = 3;
  static constexpr int64_t kTurns = 32;
  static constexpr int64_t kPositions = 64;

  int64_t first_speaker() const { return end_of_tags() + lexicon_.tables.size(); }

  Lexicon lexicon_;
};

}  // namespace polymath::kokhan
