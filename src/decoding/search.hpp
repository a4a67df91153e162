#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/settings.hpp"
#include "corpus/encoded.hpp"

namespace polymath {

class Decoder;

struct SearchSettings {
  int64_t beam = 1;   ///< 1 is greedy search
  int64_t draws = 0;  ///< if any, the answer is the one of so many random ones that agrees best with the rest
  double temperature = 0.7;  ///< of those draws
  int64_t max_words = 64;
  int64_t min_words = 0;
  double repeat_penalty = 0;   ///< taken off the log-probability of a word that the hypothesis has already
  bool length_average = true;  ///< whether finished hypotheses compete by their mean log-probability
  bool allow_unknown = false;  ///< whether an answer may hold <unk>
  int64_t batch = 32;          ///< samples searched at once on a rank

  void declare(Settings& settings);
};

struct Hypothesis {
  std::vector<int64_t> words;  ///< without the end mark
  std::vector<Said> said;
  double score = 0;

  /// kBegin at first.
  int64_t last_word() const;
};

/// Changes the log-probabilities of the next word as the settings ask.
void constrain(const Hypothesis& hypothesis, const SearchSettings& settings, std::span<float> next);

/// The best answer to each of the decoder's samples, by consensus if there are draws and no wider beam. A
/// sample's beam narrows by one for each hypothesis that ends, so a beam of one is greedy search, and one
/// wide enough is exhaustive.
std::vector<Hypothesis> search(Decoder& decoder, int64_t samples, const SearchSettings& settings);

}  // namespace polymath
