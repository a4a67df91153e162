#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "inspection/sample_view.hpp"
#include "sharding/pack.hpp"

namespace polymath::inspection {

enum Source : uint8_t { kHistory, kTriples, kText, kInfobox, kTables, kSources };

inline constexpr std::array<std::string_view, kSources> kSourceNames = {"history", "triples", "text",
                                                                        "infobox", "tables"};

/// Counts over the samples of a split, as a model sees them.
struct Survey {
  static constexpr int64_t kMostSamples = 50'000;

  /// Of a larger split it reads `kMostSamples`, spread evenly.
  Survey(const Pack& pack, const Dataset& dataset, const Limits& limits);

  struct Tally {
    int64_t samples = 0;         ///< that have the source
    int64_t size = 0;            ///< in words, triples or cells
    int64_t response_words = 0;  ///< that it holds
    int64_t cut = 0;             ///< samples of which a limit took some
  };

  int64_t samples = 0;
  std::array<Tally, kSources> sources;
  int64_t response_words = 0;
  int64_t responses_cut = 0;
  int64_t with_short_rows = 0;  ///< samples that got only some cells of a shared row
  int64_t unknown_words = 0;    ///< of responses
  std::map<std::string, int64_t, std::less<>> unsayable;  ///< unknown words that no source holds

 private:
  void add(const SampleView& view, const Pack& pack);
};

}  // namespace polymath::inspection
