#pragma once

#include "lookup/reply.hpp"
#include "lookup/selection.hpp"
#include "samples/lexicon.hpp"

namespace polymath::lookup {

/// The key under which a voice keeps its sentence for a cell of this column.
std::string voice_key(const Collection& collection, const Column& column, std::string_view cell);

/// Puts rows and facts into the language's words. The arguments must outlive it.
class Phrasing {
 public:
  Phrasing(const Catalogue& catalogue, const Voice& voice) : catalogue_(catalogue), voice_(voice) {}

  /// Of `replies.KEY`.
  Wording reply(std::string_view key, const Slots& slots = {}) const;
  /// "a, b and c", or with the `last` joiner "or".
  Wording list(const std::vector<Wording>& items, std::string_view last = "and") const;

  Wording name(const Collection& collection, int32_t row) const;
  /// With a cell that tells it from the `others` of its name.
  Wording distinct_name(const Collection& collection, int32_t row, std::span<const int32_t> others) const;
  /// Empty if the cell is. A link by id gives the name that it leads to.
  Wording value(const Collection& collection, const Column& column, int32_t row) const;
  /// "Fenwick costs 117.90 and is green." A row must have each of the columns.
  std::vector<Wording> facts(const Collection& collection, int32_t row,
                             std::span<const Column* const> columns) const;
  /// "kettles from Dovetree with price under 50".
  Wording scope(const Subject& subject, bool is_plural) const;
  /// "the lowest price". `key` is lower, lowest, higher, highest or same.
  std::string degree(const Column& column, std::string_view key) const;
  /// A computed one, written as the column's `example` is.
  static Wording amount(const Column& column, double amount, std::string_view example, int more_decimals = 0);

 private:
  /// A name that is a number, such as "240", comes after its maker.
  Wording full_name(const Collection& collection, int32_t row) const;
  std::optional<std::string_view> pattern(const Column& column, std::string_view key) const;
  std::optional<Wording> predicate(const Collection& collection, const Column& column, int32_t row) const;
  Wording condition(const Collection& collection, const Filter& filter) const;
  std::string spelling(const Filter& filter) const;

  const Catalogue& catalogue_;
  const Voice& voice_;
};

}  // namespace polymath::lookup
