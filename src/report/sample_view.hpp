#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "samples/input_limits.hpp"
#include "samples/sample.hpp"
#include "sharding/pack.hpp"
#include "text/vocabulary.hpp"

namespace polymath::report {

/// What a model's limit leaves of a run of turns, passages or fields.
struct Excerpts {
  struct Excerpt {
    int32_t index;
    Span tokens;
  };

  std::vector<Excerpt> kept;
  int64_t words = 0;  ///< before the cut
  int64_t cut = 0;
};

/// A sample within a model's limits.
struct SampleView : Sample {
  /// `history_words` counts all of the history, of which a context may hold only the end.
  SampleView(Sample sample, int64_t history_words, const InputLimits& limits);

  /// With its words separated by spaces, and those outside the `vocabulary` marked.
  std::string describe(const Vocabulary& vocabulary) const;

  Excerpts history, passages, infobox;
  int64_t response_cut;  ///< in words
};

enum Source : uint8_t { kHistory, kTriples, kText, kInfobox, kTables, kSourceKinds };

inline constexpr std::array<std::string_view, kSourceKinds> kSourceNames = {"history", "triples", "text",
                                                                            "infobox", "tables"};

/// Counts over the samples of a split, as a model sees them.
struct SplitStatistics {
  static constexpr int64_t kMostSamples = 50'000;

  /// Of a larger split it reads `kMostSamples`, spread evenly.
  SplitStatistics(const Pack& pack, std::string_view split, const InputLimits& limits);

  struct SourceCounts {
    int64_t samples = 0;         ///< that have the source
    int64_t size = 0;            ///< in words, triples or cells
    int64_t response_words = 0;  ///< that it holds
    int64_t cut = 0;             ///< samples that a limit shortened
  };

  std::string_view name;
  std::unique_ptr<Dataset> dataset;
  Coverage coverage;
  int64_t samples = 0;  ///< that were read
  std::array<SourceCounts, kSourceKinds> sources;
  int64_t response_words = 0;
  int64_t responses_cut = 0;
  int64_t with_short_rows = 0;    ///< samples that got only some cells of a shared row
  int64_t unknown_words = 0;      ///< of responses
  int64_t unreachable_words = 0;  ///< the sum over `unreachable`
  std::map<std::string, int64_t, std::less<>> unreachable;  ///< unknown words that no source holds

 private:
  void add(const SampleView& view, const Pack& pack);
};

}  // namespace polymath::report
