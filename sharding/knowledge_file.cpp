#include <set>

#include "common/hash.hpp"
#include "common/json.hpp"
#include "sharding/pack.hpp"
#include "sharding/pack_format.hpp"

namespace polymath {
namespace {

constexpr hdf5::Format kKnowledgeFormat{"Polymath knowledge", 1};
/// The arrays are read whole, so their chunks can be larger than a split's.
constexpr size_t kLargestChunk = 1U << 18U;

void for_each_lines(auto& store, auto visit) {
  visit("knowledge/row_lines", store.row_lines);
  visit("knowledge/triple_lines", store.triple_lines);
  visit("knowledge/text_lines", store.passage_lines);
  visit("knowledge/infobox_lines", store.infobox_lines);
}

template <class Record>
std::string_view bytes_of(const std::vector<Record>& rows) {
  return {reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(Record)};
}

std::string sources_json(const KnowledgeStore& store, const Path& folder) {
  std::vector<std::string> sources;
  for (const auto& [file, stamp] : store.sources) {
    JsonObject json = stamp.to_json(folder);
    json.add("kind", int{file.kind}).add("table", file.table).add("encoding", file.text.encoding);
    json.add("depth", file.depth);
    sources.push_back(json.text());
  }
  return json_array(sources);
}

KnowledgeStore::Source source_from(const Json& json, const Path& folder) {
  FileStamp stamp = FileStamp::from_json(json, folder);
  return {{.kind = static_cast<KnowledgeFile::Kind>(json.at("kind").integer()),
           .text = {stamp.path, json.at("encoding").string()},
           .table = json.at("table").string(),
           .depth = static_cast<int32_t>(json.at("depth").integer())},
          stamp};
}

/// For a store that kept only its files' names, which lead from the working folder.
void infer_sources(KnowledgeStore& store) {
  std::set<int32_t> seen;
  const auto add = [&](KnowledgeFile::Kind kind, KnowledgeStore::Line line, std::string_view table) {
    const std::string& name = store.files[line.file];
    if (seen.insert(line.file).second)
      store.sources.push_back({{kind, {name}, std::string(table)}, {name, absolute(Path(name))}});
  };
  for (const auto& table : store.tables)
    add(KnowledgeFile::kTable, store.row_lines[table.rows.begin], store.strings[table.name]);
  for (const auto line : store.triple_lines) add(KnowledgeFile::kTriples, line, "");
  for (const auto line : store.passage_lines) add(KnowledgeFile::kTexts, line, "");
  for (const auto line : store.infobox_lines) add(KnowledgeFile::kInfoboxes, line, "");
}

}  // namespace

uint64_t write_store(hdf5::File& file, const KnowledgeStore& store) {
  const auto write = [&]<class Record>(const char* name, const std::vector<Record>& rows) {
    hdf5::Layout layout = layout_of<Record>();
    layout.chunk_bytes = static_cast<int64_t>(std::min(bytes_of(rows).size(), kLargestChunk));
    file.create_array(name, layout).append(rows.data(), std::ssize(rows));
  };
  for_each_array(store, write);
  for_each_lines(store, write);
  const RowBudget budget = store.budget.value_or(RowBudget());
  JsonObject about;
  about.add("rows", budget.rows).add("cells", budget.cells).add("files", store.files);
  about.add_json("sources", sources_json(store, file.folder()));
  file.write_text("knowledge/about", about.text());

  uint64_t hash = mix(budget.rows, budget.cells);
  for_each_array(store, [&](const char* /*name*/, const auto& rows) { hash = mix(hash, bytes_of(rows)); });
  return hash;
}

KnowledgeStore read_store(const hdf5::File& file) {
  KnowledgeStore store;
  const auto read = [&]<class Record>(const char* name, std::vector<Record>& rows) {
    rows = read_array<Record>(file, name);
  };
  for_each_array(store, read);
  for_each_lines(store, read);
  const JsonDocument about(file.read_text("knowledge/about"), "knowledge/about");
  store.budget = {about.root().at("rows").integer(), about.root().at("cells").integer()};
  for (const Json& name : about.root().at("files").items()) store.files.push_back(name.string());
  const auto sources = about.root().find("sources");
  if (!sources) infer_sources(store);
  for (const Json& source : sources ? sources->items() : std::vector<Json>())
    store.sources.push_back(source_from(source, file.folder()));
  return store;
}

void write_knowledge_file(const Path& path, const KnowledgeStore& store, const SentenceVectors& vectors) {
  StagedFile staged(path);
  auto file = hdf5::File::create(staged, kKnowledgeFormat);
  file.write_text("fingerprint", fmt::format("{:016x}", write_store(file, store)));
  if (!vectors.keys.empty()) {
    file.write_text("encoder", vectors.encoder);
    file.create_array("sentences", {hdf5::Element::kInt64})
        .append(vectors.keys.data(), std::ssize(vectors.keys));
    file.create_array("vectors",
                      {hdf5::Element::kFloat32, std::ssize(vectors.values) / std::ssize(vectors.keys)})
        .append(vectors.values.data(), std::ssize(vectors.keys));
  }
  file.close();
  staged.commit();
}

SentenceVectors read_sentence_vectors(const Path& path) {
  if (!exists(path)) return {};
  const auto file = hdf5::File::open(path, kKnowledgeFormat);
  if (!file.has("encoder")) return {};
  const hdf5::Array keys = open_array(file, "sentences", {hdf5::Element::kInt64});
  const hdf5::Array values = file.open_array("vectors", hdf5::Element::kFloat32);
  SentenceVectors vectors{file.read_text("encoder"), std::vector<uint64_t>(keys.rows()),
                          std::vector<float>(keys.rows() * values.row_bytes() / sizeof(float))};
  keys.read(0, keys.rows(), vectors.keys.data());
  values.read(0, keys.rows(), vectors.values.data());
  return vectors;
}

std::optional<KnowledgeStore> read_knowledge_file(const Path& path, std::string_view fingerprint) {
  if (!exists(path)) return std::nullopt;
  const auto file = hdf5::File::open(path, kKnowledgeFormat);
  if (file.read_text("fingerprint") != fingerprint) return std::nullopt;
  return read_store(file);
}

}  // namespace polymath
