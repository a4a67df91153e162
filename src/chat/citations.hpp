#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/lexicon.hpp"
#include "corpus/shared/picks.hpp"

namespace polymath {

/// Neighbouring words of an answer that were copied from one place.
struct Citation {
  std::string text;
  std::string source;          ///< as in an answer's `sources`
  std::string evidence;        ///< the row, triple, passage, infobox or turn, as the model saw it
  std::optional<Place> place;  ///< of shared knowledge
};

/// Of all that came from knowledge, and of the values that came from an earlier turn. `sample` is the last of
/// `picks`, and `store` is null if no knowledge is shared.
std::vector<Citation> cite(std::span<const Said> answer, const Sample& sample, const Lexicon& lexicon,
                           const Picks& picks, const KnowledgeStore* store);

}  // namespace polymath
