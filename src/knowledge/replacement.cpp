
#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_set>

#include "common/log.hpp"
#include "common/text.hpp"
#include "knowledge/store_builder.hpp"

namespace polymath {
namespace {

/// A table's columns, by their folded spellings.
using ColumnNames = std::map<std::string, std::string_view>;

ColumnNames columns_of(const KnowledgeStore& store, int32_t table) {
  ColumnNames columns;
  for (const StringId column : slice(store.columns, store.tables[table].columns))
    columns.emplace(fold_case(store.strings[column]), store.strings[column]);
  return columns;
}

std::string_view name_of(const KnowledgeStore& store, int32_t table) {
  return store.strings[store.tables[table].name];
}

bool holds(const ColumnNames& all, const ColumnNames& some) {
  return std::ranges::includes(std::views::keys(all), std::views::keys(some));
}

using Names = std::unordered_set<std::string_view>;

Names row_names(const KnowledgeStore& store, int32_t table) {
  Names names;
  for (const auto& row : slice(store.rows, store.tables[table].rows)) {
    if (!row.cells.empty()) names.insert(store.strings[store.cells[row.cells.begin].value]);
  }
  return names;
}

/// Whether over half of the smaller set is in the other.
bool mostly_shared(const Names& some, const Names& others) {
  const auto shared =
      std::ranges::count_if(some, [&](std::string_view name) { return others.contains(name); });
  return 2 * shared > std::min(std::ssize(some), std::ssize(others));
}

/// For each trained table, the given one that replaces it, or -1.
std::vector<int32_t> match_tables(const KnowledgeStore& trained, const KnowledgeStore& given) {
  std::vector<int32_t> replacements(trained.tables.size(), -1);
  const auto match_by = [&](const auto& are_alike) {
    for (int32_t table = 0; table < count_of(given.tables); ++table) {
      if (std::ranges::count(replacements, table) > 0) continue;
      std::vector<int32_t> alike;
      for (int32_t old = 0; old < count_of(trained.tables); ++old) {
        if (replacements[old] < 0 && are_alike(old, table)) alike.push_back(old);
      }
      if (alike.size() == 1) replacements[alike.front()] = table;
    }
  };
  match_by([&](int32_t old, int32_t table) { return name_of(trained, old) == name_of(given, table); });
  match_by([&](int32_t old, int32_t table) {
    return fold_case(name_of(trained, old)) == fold_case(name_of(given, table));
  });
  match_by([&](int32_t old, int32_t table) {
    constexpr auto kFolded = &ColumnNames::value_type::first;
    return std::ranges::equal(columns_of(trained, old), columns_of(given, table), {}, kFolded, kFolded);
  });
  // The same rows with columns added or dropped. If the old table stayed, it would give stale facts.
  match_by([&](int32_t old, int32_t table) {
    const ColumnNames before = columns_of(trained, old);
    const ColumnNames now = columns_of(given, table);
    return (holds(before, now) || holds(now, before)) &&
           mostly_shared(row_names(trained, old), row_names(given, table));
  });
  return replacements;
}

/// A column that differs from a `known` one only in its letter case takes that one's spelling.
void copy_table(const KnowledgeStore& store, int32_t table, std::string_view name, const ColumnNames& known,
                KnowledgeSink& sink) {
  const ColumnNames own = columns_of(store, table);
  const auto columns = slice(store.columns, store.tables[table].columns);
  Row row;
  for (const StringId column : columns) {
    const auto same = known.find(fold_case(store.strings[column]));
    const bool respelled = same != known.end() && own.size() == columns.size();
    row.push_back({std::string(respelled ? same->second : store.strings[column])});
  }
  for (int32_t index = store.tables[table].rows.begin; index < store.tables[table].rows.end; ++index) {
    for (Attribute& column : row) column.values.clear();
    size_t column = 0;
    for (const auto& cell : slice(store.cells, store.rows[index].cells)) {
      while (columns[column] != cell.column) ++column;
      row[column].values.emplace_back(store.strings[cell.value]);
    }
    sink.row(name, row, store.location(store.row_lines[index]));
  }
}

void copy_tables(const KnowledgeStore& trained, const KnowledgeStore& given, KnowledgeSink& sink) {
  const auto file_of = [&](int32_t table) {
    return printable(given.location(given.row_lines[given.tables[table].rows.begin]).file);
  };
  const std::vector<int32_t> replacements = match_tables(trained, given);
  for (int32_t old = 0; old < count_of(trained.tables); ++old) {
    const std::string_view name = name_of(trained, old);
    const int32_t table = replacements[old];
    if (table < 0) {
      copy_table(trained, old, name, {}, sink);
      continue;
    }
    log::info("{} replaces the table {}", file_of(table), quote(name));
    const ColumnNames known = columns_of(trained, old);
    for (const auto& [folded, column] : columns_of(given, table)) {
      if (!known.contains(folded))
        log::warn("{}: the run was not trained with the column {}", file_of(table), quote(column));
    }
    copy_table(given, table, name, known, sink);
  }
  for (int32_t table = 0; table < count_of(given.tables); ++table) {
    if (std::ranges::count(replacements, table) > 0) continue;
    if (!trained.tables.empty())
      log::warn("{} is added, since its name, columns and rows single out none of the run's tables",
                file_of(table));
    copy_table(given, table, name_of(given, table), {}, sink);
  }
}

void copy_triples(const KnowledgeStore& store, KnowledgeSink& sink) {
  const auto text = [&](StringId id) { return std::string(store.strings[id]); };
  for (size_t index = 0; index < store.triples.size(); ++index) {
    const auto [head, relation, tail] = store.triples[index];
    sink.triple({text(head), text(relation), text(tail)}, store.location(store.triple_lines[index]));
  }
}

void copy_passages(const KnowledgeStore& store, KnowledgeSink& sink) {
  const auto text = [&](StringId id) { return std::string(store.strings[id]); };
  for (size_t index = 0; index < store.passages.size(); ++index) {
    const auto& passage = store.passages[index];
    sink.passage({text(passage.title), text(passage.section), text(passage.text)},
                 store.location(store.passage_lines[index]));
  }
}

void copy_infoboxes(const KnowledgeStore& store, KnowledgeSink& sink) {
  const auto text = [&](StringId id) { return std::string(store.strings[id]); };
  for (size_t index = 0; index < store.infoboxes.size(); ++index) {
    Infobox box{text(store.infoboxes[index].title)};
    for (const auto& field : slice(store.fields, store.infoboxes[index].fields))
      box.attributes.push_back({text(field.key), {text(field.value)}});
    sink.infobox(box, store.location(store.infobox_lines[index]));
  }
}

}  // namespace

KnowledgeStore with_replacements(const KnowledgeStore& trained, const KnowledgeStore& given) {
  return build_store(
      [&](KnowledgeSink& sink) {
        copy_tables(trained, given, sink);
        copy_triples(given.triples.empty() ? trained : given, sink);
        copy_passages(given.passages.empty() ? trained : given, sink);
        copy_infoboxes(given.infoboxes.empty() ? trained : given, sink);
      },
      trained.budget.value_or(RowBudget()));
}

}  // namespace polymath
