#include "lookup/columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "common/text.hpp"
#include "lookup/heading.hpp"
#include "lookup/words.hpp"
#include "text/amounts.hpp"
#include "text/normalization.hpp"

namespace polymath::lookup {
namespace {

constexpr double kNoAmount = std::numeric_limits<double>::quiet_NaN();

/// Puts facts under their columns, in the order in which those first come.
class Gatherer {
 public:
  Gatherer(const KnowledgeStore& store, Hit::Kind kind) : store_(store) {
    collection.kind = kind;
    if (kind != Hit::kCells) collection.columns.push_back({.heading = "name"});
  }

  Column& column(StringId heading) {
    const auto [place, is_new] = columns_.try_emplace(heading, collection.columns.size());
    if (is_new) collection.columns.push_back({.heading = std::string(store_.strings[heading])});
    return collection.columns[place->second];
  }

  int32_t add_row(StringId name, int32_t item) {
    collection.columns.front().entries.push_back({collection.rows, name, item});
    return collection.rows++;
  }

  int32_t row_named(StringId name, int32_t item) {
    const auto [place, is_new] = rows_.try_emplace(normalize(store_.strings[name]), collection.rows);
    return is_new ? add_row(name, item) : place->second;
  }

  Collection collection;

 private:
  const KnowledgeStore& store_;
  boost::unordered_flat_map<StringId, size_t> columns_;
  boost::unordered_flat_map<std::string, int32_t> rows_;
};

Collection collect_table(const KnowledgeStore& store, const KnowledgeStore::Table& table) {
  Gatherer gatherer(store, Hit::kCells);
  for (const StringId heading : slice(store.columns, table.columns)) gatherer.column(heading);
  for (const auto& row : slice(store.rows, table.rows)) {
    for (int32_t cell = row.cells.begin; cell < row.cells.end; ++cell) {
      const auto [heading, text] = store.cells[cell];
      gatherer.column(heading).entries.push_back({gatherer.collection.rows, text, cell});
    }
    ++gatherer.collection.rows;
  }
  gatherer.collection.noun = store.strings[table.name];
  return std::move(gatherer.collection);
}

Collection collect_triples(const KnowledgeStore& store) {
  Gatherer gatherer(store, Hit::kTriples);
  for (int32_t triple = 0; triple < count_of(store.triples); ++triple) {
    const auto [head, relation, tail] = store.triples[triple];
    const int32_t row = gatherer.row_named(head, triple);
    gatherer.column(relation).entries.push_back({row, tail, triple});
  }
  for (Column& column : gatherer.collection.columns)
    std::ranges::stable_sort(column.entries, {}, &Column::Entry::row);
  return std::move(gatherer.collection);
}

Collection collect_infoboxes(const KnowledgeStore& store) {
  Gatherer gatherer(store, Hit::kFields);
  for (const auto& [title, fields] : store.infoboxes) {
    if (fields.empty()) continue;
    const int32_t row = gatherer.add_row(title, fields.begin);
    for (int32_t field = fields.begin; field < fields.end; ++field)
      gatherer.column(store.fields[field].key).entries.push_back({row, store.fields[field].value, field});
  }
  return std::move(gatherer.collection);
}

Collection collect_documents(const KnowledgeStore& store) {
  Gatherer gatherer(store, Hit::kPassages);
  for (int32_t passage = 0; passage < count_of(store.passages); ++passage)
    gatherer.row_named(store.passages[passage].title, passage);
  return std::move(gatherer.collection);
}

/// Whether its cells mostly differ, as names and ids do.
bool is_mostly_distinct(const Column& column) {
  constexpr size_t kSample = 1000;
  boost::unordered_flat_set<StringId> texts;
  for (const Column::Entry& entry : column.entries | std::views::take(kSample)) texts.insert(entry.text);
  return 3 * texts.size() > 2 * std::min(column.entries.size(), kSample);
}

bool read_flags(Column& column, const KnowledgeStore& store, const Language& language) {
  bool has_word = false;
  std::vector<double> flags;
  for (const Column::Entry& entry : column.entries) {
    const std::string key = key_of(store.strings[entry.text]);
    const bool is_yes = key == "1" || language.is_in("yes", key),
               is_no = key == "0" || language.is_in("no", key);
    if (!is_yes && !is_no && !language.is_in("unknown", key) && !key.empty()) return false;
    has_word = has_word || ((is_yes || is_no) && !has_digit(key));
    flags.push_back(is_yes ? 1 : (is_no ? 0 : kNoAmount));
  }
  // Ones and zeros alone are counts in a short column, or in one of "bathrooms" or "stock".
  constexpr size_t kFewestBits = 12;
  if (!has_word && !language.is_in("flag_openings", column.opening) &&
      (!column.opening.empty() || flags.size() < kFewestBits ||
       language.singular(column.name) != column.name ||
       (column.is_plain && !suits(Type::kFlag, column.meaning, language))))
    return false;
  column.type = Type::kFlag;
  column.amounts = std::move(flags);
  return true;
}

/// If most cells are of one type, in units that can be compared.
void read_quantities(Column& column, const KnowledgeStore& store, const Language& language) {
  constexpr size_t kSample = 1000;
  ColumnNotation notation;
  std::array<size_t, 5> counts{};
  const size_t stride = 1 + column.entries.size() / kSample;
  for (size_t index = 0; index < column.entries.size(); index += stride) {
    const std::string_view text = store.strings[column.entries[index].text];
    const std::optional<Amount> amount = parse_amount(text);
    if (amount && amount->is_code && !parse_quantity(text, language)) return;
    if (amount) notation.add(*amount);
    const auto quantity = has_digit(text) ? parse_quantity(text, language) : std::nullopt;
    if (quantity || !is_unknown(text, language))
      ++counts[static_cast<size_t>(quantity ? quantity->type : Type::kText)];
  }
  const auto type = static_cast<Type>(std::ranges::max_element(counts) - counts.begin());
  if (type == Type::kText) return;

  std::vector<double> amounts;
  std::string unit = is_currency(column.heading_unit) ? "" : normalize(column.heading_unit);
  boost::unordered_flat_map<StringId, double> known;
  for (const Column::Entry& entry : column.entries) {
    const auto [amount, is_new] = known.try_emplace(entry.text, kNoAmount);
    const auto quantity =
        is_new ? parse_quantity(store.strings[entry.text], language, notation.has_decimal_commas())
               : std::nullopt;
    if (quantity && quantity->type == type) {
      if (unit.empty()) unit = quantity->unit;
      const std::optional<double> value = in_unit(*quantity, unit, language);
      if (!value) return;
      amount->second = *value;
    }
    if (is_new && std::isnan(amount->second) && !is_unknown(store.strings[entry.text], language))
      column.has_odd_cells = true;
    if (!amounts.empty() && (&entry - 1)->row == entry.row) column.has_several = true;
    amounts.push_back(amount->second);
  }
  column.type = type;
  column.unit = unit;
  column.amounts = std::move(amounts);
}

/// People ask by the name, even where an id comes first.
size_t find_names(const Collection& table, const KnowledgeStore& store, const Language& language) {
  const auto is_id = [&](const Column& column) {
    return is_label(column, language) || std::ranges::all_of(column.entries, [&](const Column::Entry& entry) {
             const std::string_view text = store.strings[entry.text];
             return has_digit(text) && text.find(' ') == std::string_view::npos;
           });
  };
  const auto is_name = [&](const Column& column) {
    return language.is_in("names", column.name) ||
           (&column - table.columns.data() < 2 &&
            language.is_in("names", split_on_blanks(column.name).back()));
  };
  if (const auto named = std::ranges::find_if(table.columns, is_name); named != table.columns.end())
    return named - table.columns.begin();
  constexpr size_t kLeadingColumns = 4, kCellsSampled = 100;
  for (size_t index = 0; index < std::min(table.columns.size(), kLeadingColumns); ++index) {
    const Column& column = table.columns[index];
    const auto sample = column.entries | std::views::take(kCellsSampled);
    const auto is_words = [&](const Column::Entry& entry) {
      return !parse_amount(store.strings[entry.text]);
    };
    if (!is_id(column) && is_mostly_distinct(column) &&
        (index == 0 || 2 * std::ranges::count_if(sample, is_words) > std::ssize(sample)))
      return index;
  }
  return 0;
}

void name_rows(Collection& collection, const Language& language) {
  std::vector<std::string>& nouns = collection.nouns;
  const auto add = [&](std::string_view text) {
    std::vector<TextWord> words = words_of_heading(text, language);
    for (TextWord& word : words) word.key.erase(word.key.find_last_not_of("0123456789") + 1);
    std::erase_if(words, [&](const TextWord& word) {
      return word.key.size() < 2 || has_digit(word.key) || language.is_in("names", word.key) ||
             language.is_in("files", word.key);
    });
    if (words.empty() || words.size() > 2) return;
    nouns.push_back(language.singular(key_of(words)));
    if (words.size() > 1) nouns.push_back(language.singular(words.back().key));
  };
  if (collection.is_table() && !is_label(collection.names(), language)) add(collection.names().name);
  add(collection.noun);
  // "Model" or "variety" would do for anything.
  std::ranges::stable_partition(nouns,
                                [&](const std::string& noun) { return !language.is_in("rows", noun); });
  const bool is_counted = !nouns.empty() && !language.is_in("uncounted", nouns.front());
  collection.noun = is_counted ? nouns.front() : language.line("replies.row");
  for (const std::string& noun : std::vector(nouns))
    std::ranges::copy(language.synonyms_of(noun), std::back_inserter(nouns));
  // What has bedrooms is a property, whatever the file is called.
  for (const Column& column : collection.columns) {
    for (const std::string_view noun : language.items_of(column.is_plain ? column.meaning : "", "rows")) {
      if (collection.is_table() && std::ranges::count(nouns, noun) == 0) nouns.emplace_back(noun);
    }
  }
}

void read_cells(Column& column, const KnowledgeStore& store, const Language& language) {
  if (!read_flags(column, store, language) && !is_label(column, language))
    read_quantities(column, store, language);
  if (column.type != Type::kAmount) read_heading(column, language, /*may_have_unit=*/false);
}

}  // namespace

bool is_label(const Column& column, const Language& language) {
  return !language.of_meaning(column.meaning, "is_label").empty();
}

bool is_unknown(std::string_view cell, const Language& language) {
  constexpr size_t kLongest = 16;
  return cell.size() <= kLongest && (cell == "-" || cell == "?" || cell == "–" || cell == "—" ||
                                     language.is_in("unknown", key_of(cell)));
}

bool suits(Type type, std::string_view meaning, const Language& language) {
  if (!language.of_meaning(meaning, "is_label").empty()) return type == Type::kText;
  const std::vector<std::string_view> types = language.items_of(meaning, "types");
  return types.empty() ? type != Type::kFlag : std::ranges::count(types, name_of(type)) > 0;
}

bool is_usual(Type type, std::string_view meaning, const Language& language) {
  const std::vector<std::string_view> types = language.items_of(meaning, "types");
  return types.empty() || types.front() == name_of(type);
}

std::string_view name_of(Type type) {
  constexpr std::array kNames = {"text", "flag", "amount", "time", "date"};
  return kNames.at(static_cast<size_t>(type));
}

std::span<const Column::Entry> Column::of(int32_t row) const {
  return std::ranges::equal_range(entries, row, {}, &Entry::row);
}

std::vector<Collection> collect(const KnowledgeStore& store, const Language& language) {
  std::vector<Collection> collections;
  collections.reserve(store.tables.size());
  for (const auto& table : store.tables) collections.push_back(collect_table(store, table));
  collections.push_back(collect_triples(store));
  collections.push_back(collect_infoboxes(store));
  std::ranges::stable_sort(collections, std::greater(), &Collection::rows);
  collections.push_back(collect_documents(store));
  std::erase_if(collections, [](const Collection& each) { return each.rows == 0 || each.columns.empty(); });
  for (Collection& collection : collections) {
    for (Column& column : collection.columns) {
      read_heading(column, language, /*may_have_unit=*/true);
      guess_meaning(column, language);
    }
    if (collection.is_table()) collection.name_column = find_names(collection, store, language);
    for (Column& column : collection.columns) {
      if (&column != &collection.names()) read_cells(column, store, language);
    }
    for (Column& column : collection.columns) {
      if (&column != &collection.names()) find_meaning(column, collection, store, language);
    }
    name_rows(collection, language);
  }
  return collections;
}

}  // namespace polymath::lookup
