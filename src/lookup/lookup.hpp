#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a model writes in place of an answer, such as "lowest price | kettles & stock > 5". docs/lookups.md
// has the notation. Values stand in the user's own words, so that code decides what they are, if anything.
namespace polymath::lookup {

enum class Verb : uint8_t {
  kShow,
  kAbout,
  kList,
  kCount,
  kLowest,
  kHighest,
  kTotal,
  kAverage,
  kDifference,
  kCheck,
  kRead,
  kGreet,
  kThank,
  kLeave,
  kTalk,
  kPass
};

enum class Sign : uint8_t { kNone, kEqual, kUnequal, kLess, kAtMost, kMore, kAtLeast };

/// These stand for a row by its place among those that were named. Like "yes" and "no", they need not be
/// said.
inline constexpr auto kOrdinals = std::to_array<std::string_view>({"first", "second", "third", "last"});

/// Stands for a column that the knowledge lacks, and that the question has no noun for.
inline constexpr std::string_view kUnnamedColumn = "?";

/// A column, a value, or the two with a sign between them.
struct Clause {
  std::string column;
  std::string link;  ///< the column that leads to it, if that was said
  Sign sign = Sign::kNone;
  std::string value;

  bool operator==(const Clause&) const = default;
};

using Clauses = std::vector<Clause>;

struct Step {
  Verb verb;
  Clauses asked;
  std::vector<Clauses> subjects;  ///< each is the rows that meet all its clauses

  bool operator==(const Step&) const = default;
};

using Lookup = std::vector<Step>;

std::string to_text(const Lookup& lookup);
std::string to_text(const Clauses& clauses);
std::string to_text(const std::vector<Clauses>& subjects);

/// Which words a lookup may hold. `is_whole` is false for the last ones of a text that may go on.
struct Wordlist {
  std::function<bool(std::string_view words, bool is_whole)> is_column = [](auto...) { return true; };
  std::function<bool(std::string_view words, bool is_whole)> is_value = is_column;
};

std::optional<Lookup> parse_lookup(std::string_view text, const Wordlist& words = {});
/// Of a text that is known to be one.
Lookup lookup_of(std::string_view text);
/// Whether more text can make it one.
bool begins_lookup(std::string_view text, const Wordlist& words);

}  // namespace polymath::lookup
