#pragma once

#include <string>

#include "common/json.hpp"
#include "corpus/dialogue.hpp"

namespace polymath {

inline constexpr size_t kMostTurns = 10'000;
inline constexpr size_t kMostCells = 100'000;  ///< in all the tables of one dialogue

/// Refuses anything that the format does not allow, naming the place.
Dialogue parse_dialogue(const Json& json);

/// An object of scalars, lists of scalars and nulls: a table's row, or an infobox.
std::vector<Attribute> parse_attributes(const Json& json);

/// One line, without its line break.
std::string format_dialogue(const Dialogue& dialogue);

}  // namespace polymath
