#pragma once

#include <boost/core/noncopyable.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.hpp"
#include "text/string_pool.hpp"

namespace polymath::lookup {

/// The text of a shipped language such as "en", or of a user's file after that of the one it `extends`.
std::vector<std::string> read_language(const Path& name);

/// One language's words, questions and replies. docs/languages.md has the keys.
class Language : boost::noncopyable {
 public:
  using Lines = std::span<const std::string>;

  struct Unit {
    std::string dimension;
    double size;
    std::vector<std::string> names;
  };

  /// A later text adds lines to an earlier one's.
  explicit Language(std::span<const std::string> texts);

  /// Of a dotted key; none if it is absent.
  Lines lines(std::string_view key) const;
  /// The last line, which there must be.
  const std::string& line(std::string_view key) const;
  /// What the lines hold between commas.
  std::vector<std::string_view> items(std::string_view key) const;
  /// The tables under "meanings" or "drills", in order.
  Lines parts_of(std::string_view table) const { return lines(table); }

  /// What follows a prefix such as "numbers." in the keys that have it, sorted.
  std::vector<std::string> keys_under(std::string_view prefix) const;

  /// Whether `words.LIST` has this key.
  bool is_in(std::string_view list, std::string_view key) const;
  /// Whether any question or list has this word, which is then no misspelt name.
  bool is_known(std::string_view key) const { return known_.contains(key); }
  /// Whether a text has its share of known words, or is too short to tell.
  bool is_language_of(std::string_view prose) const;
  /// The others of its line in `words.synonyms`.
  Lines synonyms_of(std::string_view key) const;

  /// The meanings whose `headings` have this key, the last in the files first.
  Lines meanings_of(std::string_view key) const;
  /// The first of those, or else the one whose `nouns` have it. Empty if none.
  std::string_view meaning_of(std::string_view key) const;
  /// Its first heading.
  std::string name_of(std::string_view meaning) const;
  /// Of one of a meaning's keys.
  Lines of_meaning(std::string_view meaning, std::string_view key) const;
  std::vector<std::string_view> items_of(std::string_view meaning, std::string_view key) const;
  const Unit* unit(std::string_view key) const;
  /// All that are the same unit.
  Lines names_of_unit(std::string_view key) const;
  /// The digits that `numbers` has for a word.
  std::string_view number(std::string_view key) const;

  /// The word itself, unless `words.abbreviations` has it.
  std::string spelt_out(std::string_view key) const;
  /// Less its `words.endings`, so that "heavy" and "heaviest" are alike.
  std::string stem(std::string_view key) const;
  std::string plural(std::string_view word) const;
  std::string singular(std::string_view word) const;
  /// What it could be the singular or the plural of.
  std::vector<std::string> other_numbers(std::string_view key) const;

 private:
  template <class T>
  using Map = boost::unordered_flat_map<std::string, T, StringHash, std::equal_to<>>;
  using Set = boost::unordered_flat_set<std::string, StringHash, std::equal_to<>>;

  void index(const std::string& key);
  void index_unit(std::string_view dimension, std::string_view item);

  std::map<std::string, std::vector<std::string>, std::less<>> lines_;
  Map<std::vector<std::string>> synonyms_, headings_;
  Map<Set> lists_;
  Set known_;
  Map<std::string> nouns_, numbers_, abbreviations_;
  Map<Unit> units_;
  std::vector<std::pair<std::string, std::string>> endings_;  ///< singular and plural
  std::vector<std::string_view> suffixes_;
};

}  // namespace polymath::lookup
