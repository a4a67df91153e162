#pragma once

#include "lookup/columns.hpp"

// What a column's heading says: a name for sentences, a unit, and one of the language's meanings.
namespace polymath::lookup {

/// "startTime" is two words, and "wt" is "weight".
std::vector<TextWord> words_of_heading(std::string_view heading, const Language& language);

/// Sets its name and its heading's unit. Only amounts may have one: "opening hours" has none.
void read_heading(Column& column, const Language& language, bool may_have_unit);

/// Sets its meaning by its name's end alone, which is enough to tell codes from amounts.
void guess_meaning(Column& column, const Language& language);
/// Once the types of its collection are known: by its name, else by some words of that, else by its unit or
/// its cells.
void find_meaning(Column& column, const Collection& own, const KnowledgeStore& store,
                  const Language& language);

/// Whether one word stands for several: "goto" for "go to", or "fl" for "focal length".
bool runs_together(std::string_view brief, TextWords words, const Language& language);
/// Whether a word that the language does not know is short for another, as "sprd" is for "spread".
bool abbreviates(std::string_view brief, std::string_view whole, const Language& language);

}  // namespace polymath::lookup
