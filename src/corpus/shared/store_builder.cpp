#include "corpus/shared/store_builder.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <limits>

#include "common/errors.hpp"
#include "corpus/jsonl.hpp"

namespace polymath {
namespace {

constexpr size_t kLargestArray = std::numeric_limits<int32_t>::max();

class StoreBuilder final : public KnowledgeSink {
 public:
  explicit StoreBuilder(KnowledgeStore& store) : store_(store), words_(0, Hash{&store}, Equal{&store}) {}

  void row(std::string_view table, const Row& row, Place place) override {
    store_.row_lines.push_back(line_of(place));
    if (store_.tables.empty() || store_.spelling(store_.tables.back().name) != table) add_table(table, row);
    const int32_t first = count_of(store_.cells);
    for (const auto& [name, values] : row) {
      for (const std::string& value : values) store_.cells.push_back({intern(name), intern(value)});
    }
    check(store_.cells.size(), kLargestArray, "cells");
    store_.rows.push_back({count_of(store_.tables) - 1, {first, count_of(store_.cells)}});
    ++store_.tables.back().rows.end;
  }

  void triple(const Triple& triple, Place place) override {
    store_.triple_lines.push_back(line_of(place));
    store_.triples.push_back({intern(triple.head), intern(triple.relation), intern(triple.tail)});
    check(store_.triples.size(), kLargestArray / 2, "triples");
  }

  void passage(const Passage& passage, Place place) override {
    store_.text_lines.push_back(line_of(place));
    store_.texts.push_back({intern(passage.title), intern(passage.section), intern(passage.text)});
  }

  void infobox(const Infobox& box, Place place) override {
    const KnowledgeStore::Line line = line_of(place);
    const int32_t first = count_of(store_.fields);
    for (const auto& [key, values] : box.attributes) {
      for (const std::string& value : values) store_.fields.push_back({intern(key), intern(value)});
    }
    if (count_of(store_.fields) == first) return;
    store_.infobox_lines.push_back(line);
    store_.infoboxes.push_back({intern(box.title), {first, count_of(store_.fields)}});
  }

 private:
  // The set holds numbers alone, and finds their spellings in the store.
  struct Hash {
    using is_transparent = void;
    size_t operator()(std::string_view spelling) const { return std::hash<std::string_view>()(spelling); }
    size_t operator()(Word word) const { return (*this)(store->spelling(word)); }
    const KnowledgeStore* store;
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(Word one, Word other) const { return one == other; }
    bool operator()(std::string_view spelling, Word word) const { return store->spelling(word) == spelling; }
    const KnowledgeStore* store;
  };

  Word intern(std::string_view spelling) {
    if (const auto known = words_.find(spelling); known != words_.end()) return *known;
    check(store_.letters.size() + spelling.size(), kLargestArray, "bytes of distinct text");
    store_.letters.insert(store_.letters.end(), spelling.begin(), spelling.end());
    store_.letter_ends.push_back(count_of(store_.letters));
    return *words_.insert(store_.words() - 1).first;
  }

  void add_table(std::string_view name, const Row& first_row) {
    check(store_.tables.size() + 1, kMostTables, "tables");
    const int32_t first = count_of(store_.columns);
    for (const Attribute& column : first_row) store_.columns.push_back(intern(column.name));
    store_.tables.push_back(
        {intern(name), {first, count_of(store_.columns)}, {count_of(store_.rows), count_of(store_.rows)}});
  }

  KnowledgeStore::Line line_of(Place place) {
    if (store_.files.empty() || store_.files.back() != place.file) store_.files.emplace_back(place.file);
    line_ = place.line;
    return {count_of(store_.files) - 1, static_cast<int32_t>(place.line)};
  }

  void check(size_t count, size_t limit, std::string_view what) const {
    if (count > limit)
      refuse("{}:{}: shared knowledge has a limit of {} {}", store_.files.back(), line_, limit, what);
  }

  KnowledgeStore& store_;
  boost::unordered_flat_set<Word, Hash, Equal> words_;
  int64_t line_ = 0;
};

}  // namespace

KnowledgeStore build_store(const std::function<void(KnowledgeSink&)>& fill) {
  KnowledgeStore store;
  StoreBuilder builder(store);
  fill(builder);
  return store;
}

KnowledgeStore read_store(const KnowledgeFiles& files) {
  return build_store([&](KnowledgeSink& sink) { read_knowledge(files, sink); });
}

}  // namespace polymath
