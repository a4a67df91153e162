#pragma once

#include "lookup/question.hpp"

// Signs in a question's own words that a lookup answers another question.
namespace polymath::lookup {

/// A count or an extreme without one of the question's conditions would be wrong, and would not look it.
bool leaves_words_out(const Lookup& lookup, const Question& question, const Catalogue& catalogue);

/// Whether the question asks for something else than that column of the `subject`: "How long is the lead of
/// X?" for its length, "How high ...?" for its price, or "When ...?" for its stock.
bool misses_column(const Column& column, std::string_view subject, const Question& question,
                   const Catalogue& catalogue);

}  // namespace polymath::lookup
